/*
 * A connection: two endpoints, each a page of code in its process's slot. ipc/connect.h makes and
 * ends them.
 */
#pragma once

#include <object/thread.h>

/* Guarded as its process's table of endpoints is. */
struct endpoint {
    struct cap_group *group; /* holds a reference */
    struct endpoint *peer;
    struct connection *connection;
    uintptr_t entry;
    uintptr_t stack; /* where a handler's stack would begin for thread 0 */
    uint32_t number;
    uint32_t link; /* what a record says for it */
    uint32_t flags;
    bool is_server;
    bool is_open;               /* the connection is open, and the other end lives */
    uint8_t *page;              /* the entry's frame */
    struct space *bridge_space; /* that has its pages of a bridge, or NULL */
    uint32_t tail;              /* where the part of the entry that depends on the carrier begins */
};

struct connection {
    struct object object;
    struct endpoint client;
    struct endpoint server;
    struct list in_list; /* once it is closed */
    bool is_closed;
    enum carrier carrier;
    uint64_t kernel_calls;  /* added to atomically, without the lock */
    uint64_t calls_retired; /* counted in records that are gone */
    size_t served_bytes;    /* that the server has charged to the client */
};

#define for_each_endpoint(end, group)                                 \
    for (struct endpoint *const *end_ = (group)->endpoints, *(end);   \
         end_ < (group)->endpoints + (group)->endpoint_limit; end_++) \
        if (((end) = *end_) != NULL)

/* Any number will do. */
static inline struct endpoint *endpoint_of(const struct cap_group *group, uint64_t number)
{
    return number < MAX_ENDPOINTS ? group->endpoints[number] : NULL;
}
