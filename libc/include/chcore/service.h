/*
 * Servers by name. procmgr keeps the names; the calls themselves never pass through it.
 *
 * A name has 1 to 31 printable characters without spaces or slashes, and is not a number. It is
 * free again when its process ends. A name in /etc/system.conf is kept for the program listed
 * there.
 */
#pragma once

#include <chcore/ipc.h>
#include <chcore/lock.h>

/*
 * Makes this process the server `name`, with `handler` and `flags` as in ipc_register_server.
 * `clients` is NULL if anybody may connect, or else the names of the servers that may, separated by
 * spaces. Errors: EEXIST, the name is in use; EPERM, it is kept for another program; EBUSY, this
 * process has a name already; EINVAL.
 */
long service_register(const char *name, ipc_handler *handler, uint32_t flags, const char *clients);

/*
 * Tells procmgr that this program is up, as service_register does. Start-up waits a bounded time
 * for this from each program in /etc/system.conf. Harmless in a program started any other way.
 */
long service_ready(void);

/*
 * Connects to `name`, with `flags` as in ipc_register_client. It waits, for a bounded time, only
 * while a restarted or newly spawned process may yet register that name. Errors: ENOENT, no such
 * server; EACCES, it does not take this client; ETIMEDOUT, it was started but has not registered.
 */
long service_connect(ipc_struct_t *connection, const char *name, uint32_t flags);

/* Waits, for as long as it takes, until some process is the server `name`. EINVAL, ECANCELED. */
long service_await(const char *name);

/* What a negative result of service_register or service_connect means, for a message. */
const char *service_strerror(long error);

/*
 * A link is a counted connection to one life of a server. Whatever holds a handle from that life
 * (an open file, a socket) holds the link too and calls through it, so a stale handle gives
 * -EOWNERDEAD and never reaches the successor. The connection closes with the last reference.
 */
struct link {
    ipc_struct_t connection;
    uint32_t references;
    bool is_replaced; /* its server is known to be dead */
};

/*
 * A server that a client knows by name. It is connected on first use, and again after a restart.
 * Any thread may use a service or a link.
 *
 *     static struct service kv = SERVICE("kv", 0);
 *     long result = LINK_CALL(&kv, NULL, kv_call_get(connection, &key, &value, NULL));
 */
struct service {
    const char *name;
    uint32_t flags; /* as in ipc_register_client */
    int error;
    struct lock lock;
    struct link *current; /* holds a reference */
    struct link *kept;    /* what service_get gave, whose reference is never dropped */
};

#define SERVICE(server_name, ipc_flags)             \
    {                                               \
        .name = (server_name), .flags = (ipc_flags) \
    }

/* Gives a reference, connecting if need be. It waits and fails as service_connect does. */
long link_acquire(struct service *service, struct link **link);

static inline struct link *link_hold(struct link *link)
{
    __atomic_add_fetch(&link->references, 1, __ATOMIC_RELAXED);
    return link;
}

/* NULL is allowed. */
void link_release(struct link *link);

static inline bool link_is_replaced(const struct link *link)
{
    return __atomic_load_n(&link->is_replaced, __ATOMIC_RELAXED);
}

/* For a link whose server has died: the next link_acquire connects anew. */
void link_replace(struct service *service, struct link *link);

/*
 * Evaluates `call`, an expression that makes one call on `connection` and is negative if that
 * fails. If the server was dead before the call reached it, `call` is evaluated again for the
 * successor. If it died during the call the result is -EOWNERDEAD: no call is ever run twice.
 *
 * `keep` is NULL, or a struct link ** that gets a reference if the result is 0 or more.
 */
#define LINK_CALL(service, keep, call)                                   \
    ({                                                                   \
        struct link_attempt attempt_ = {(service), (keep), NULL, 0, 0};  \
        while (link_attempt_next(&attempt_)) {                           \
            const ipc_struct_t *connection = &attempt_.link->connection; \
            attempt_.result = (call);                                    \
        }                                                                \
        attempt_.result;                                                 \
    })

/* LINK_CALL's machinery. */
struct link_attempt {
    struct service *service;
    struct link **keep;
    struct link *link;
    long result;
    unsigned count;
};

bool link_attempt_next(struct link_attempt *attempt);

const ipc_struct_t *service_get_slow(struct service *service);

/*
 * The service's connection, for a caller that wants no count and no second attempt. It is never
 * closed. Gives NULL if it cannot connect, and the next use tries again.
 */
static inline const ipc_struct_t *service_get(struct service *service)
{
    const struct link *link = __atomic_load_n(&service->kept, __ATOMIC_ACQUIRE);

    return __builtin_expect(link && !link_is_replaced(link), 1) ? &link->connection
                                                                : service_get_slow(service);
}

/* Why service_get last gave NULL: a negative result of service_connect. */
static inline long service_error(const struct service *service)
{
    return __atomic_load_n(&service->error, __ATOMIC_RELAXED);
}
