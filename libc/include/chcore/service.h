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
 * A connection made on first use, which any thread may share:
 *
 *     static struct service kv = SERVICE("kv", 0);
 *     const ipc_struct_t *connection = service_get(&kv);
 *     long result = connection ? kv_call_get(connection, ...) : service_error(&kv);
 *
 * It stays with the first server that it finds. To outlive a restart, use <chcore/link.h>.
 */
struct service {
    const ipc_struct_t *current; /* NULL until connected; what it points to never changes */
    const char *name;
    uint32_t flags;
    int error;
    struct lock connecting;
    ipc_struct_t connection;
};

#define SERVICE(server_name, ipc_flags)             \
    {                                               \
        .name = (server_name), .flags = (ipc_flags) \
    }

const ipc_struct_t *service_get_slow(struct service *service);

/* NULL if it cannot connect; the next use tries again. */
static inline const ipc_struct_t *service_get(struct service *service)
{
    const ipc_struct_t *connection = __atomic_load_n(&service->current, __ATOMIC_ACQUIRE);
    return __builtin_expect(connection != NULL, 1) ? connection : service_get_slow(service);
}

/* Why service_get last gave NULL: a negative result of service_connect. */
static inline long service_error(const struct service *service)
{
    return __atomic_load_n(&service->error, __ATOMIC_RELAXED);
}
