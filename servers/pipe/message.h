/*
 * What lies in a socket's queue: bytes, and the descriptors that travel with them.
 *
 * A descriptor must stay open on its way, whatever its sender does. One of this server's own is
 * kept by a hold. Any other server's is imported here as into any process (<chcore/fd.h>), and the
 * receiver then imports it from this one.
 */
#pragma once

#include "table.h"

struct right {
    struct fd_description description;
    struct hold *hold; /* NULL if its kind has no server, or if it has been dropped */
};

struct rights {
    size_t count;
    struct right each[];
};

struct message {
    struct message *next;
    struct rights *rights; /* NULL for none */
    uint32_t cost;         /* what it counts in its queue */
    uint32_t size;
    uint32_t taken;
    uint32_t name_length; /* the sender's name follows the bytes */
    char bytes[];
};

static inline size_t rights_size(size_t count)
{
    return sizeof(struct rights) + count * sizeof(struct right);
}

/* What a message counts besides its bytes. `rights` may be NULL. */
static inline size_t message_overhead(const struct rights *rights)
{
    return 2 * sizeof(struct message) + LOCAL_NAME_BYTES +
           (rights ? rights_size(rights->count) : 0);
}

/* Gives `count` empty rights, or NULL. */
struct rights *rights_create(size_t count);

/* Takes in descriptors from a client's buffer, at its expense. It lets go of the lock meanwhile. */
long rights_take(badge_t badge, const struct local_right *given, size_t count,
                 struct rights **rights);

/* Gives the client a handle for each of the first `most`, and counts them in `reply`. */
void rights_give(badge_t badge, const struct rights *rights, struct local_right *out, size_t most,
                 struct local_received *reply);

/* NULL is allowed. */
void rights_free(struct rights *rights);

/* Takes over `rights` only if it succeeds. `from` may be NULL. */
struct message *message_create(const void *bytes, size_t size, const struct local_name *from,
                               struct rights *rights);
void message_free(struct message *message);
