/*
 * A client's tie to a server that may die and be restarted.
 *
 * A link is a counted connection to one life of the server. Whatever holds a handle from that life
 * (an open file, a socket) holds the link too and calls through it, so a stale handle gives
 * -EOWNERDEAD and never reaches the successor. A call that needs no handle goes to whichever server
 * has the name now:
 *
 *     static struct link_source kv = LINK_SOURCE("kv", 0);
 *     long result = LINK_CALL(&kv, NULL, kv_call_get(connection, &key, &value, NULL));
 *
 * Any thread may use a source or a link. The connection closes with the last reference.
 */
#pragma once

#include <chcore/service.h>

struct link {
    ipc_struct_t connection;
    uint32_t references;
    bool is_replaced; /* its server is known to be dead */
};

struct link_source {
    const char *name;
    uint32_t flags; /* as in ipc_register_client */
    struct lock lock;
    struct link *current; /* holds a reference */
};

#define LINK_SOURCE(server_name, ipc_flags)         \
    {                                               \
        .name = (server_name), .flags = (ipc_flags) \
    }

/* Gives a reference, connecting if need be. It waits and fails as service_connect does. */
long link_acquire(struct link_source *source, struct link **link);

static inline struct link *link_hold(struct link *link)
{
    __atomic_add_fetch(&link->references, 1, __ATOMIC_RELAXED);
    return link;
}

/* NULL is allowed. */
void link_release(struct link *link);

/* For a link whose server has died: the next link_acquire connects anew. */
void link_replace(struct link_source *source, struct link *link);

/*
 * Evaluates `call`, an expression that makes one call on `connection` and is negative if that
 * fails. If the server was dead before the call reached it, `call` is evaluated again for the
 * successor. If it died during the call the result is -EOWNERDEAD: no call is ever run twice.
 *
 * `keep` is NULL, or a struct link ** that gets a reference if the result is 0 or more.
 */
#define LINK_CALL(source, keep, call)                                    \
    ({                                                                   \
        struct link_attempt attempt_ = {(source), (keep), NULL, 0, 0};   \
        while (link_attempt_next(&attempt_)) {                           \
            const ipc_struct_t *connection = &attempt_.link->connection; \
            attempt_.result = (call);                                    \
        }                                                                \
        attempt_.result;                                                 \
    })

/* LINK_CALL's machinery. */
struct link_attempt {
    struct link_source *source;
    struct link **keep;
    struct link *link;
    long result;
    unsigned count;
};

bool link_attempt_next(struct link_attempt *attempt);
