/*
 * A connection: two endpoints, each a page of code in its process's slot.
 *
 * The client's capability keeps it open. Once closed it takes no new call, but it stays until the
 * last thread that came in by it has left the server; only then is the server told.
 */
#pragma once

#include <object/thread.h>

struct endpoint {
    struct cap_group *group; /* holds a reference */
    struct endpoint *peer;
    struct connection *connection;
    uintptr_t entry;
    uint32_t number;
    uint32_t link; /* what a record says for it */
    uint32_t flags;
    bool is_server;
    bool takes_calls; /* a client's end, open, whose server lives */
    void *stub;       /* kept ready, so that leaving a domain cannot fail */
    void *gate;       /* between being written and being mapped */
};

/* What the two entries hold, which follows from where the two ends run. */
enum carrier {
    BY_STUBS,      /* the server is in ring 3; but this works anywhere */
    BY_REPLY_GATE, /* a stub in the ring-3 client, and a gate to the kernel in the server */
    BY_GATES,
};

struct connection {
    struct object object;
    struct endpoint client;
    struct endpoint server;
    struct list in_list; /* the open ones, or the closed */
    bool is_closed;
    enum carrier carrier;
    uint64_t kernel_calls;
    uint64_t calls_retired; /* counted in records that are gone */
};

extern const struct object_type connection_type;

#define for_each_endpoint(end, group)                                 \
    for (struct endpoint *const *end_ = (group)->endpoints, *(end);   \
         end_ < (group)->endpoints + (group)->endpoint_limit; end_++) \
        if (((end) = *end_) != NULL)

/* Any number will do. */
static inline struct endpoint *endpoint_of(const struct cap_group *group, uint64_t number)
{
    return number < MAX_ENDPOINTS ? group->endpoints[number] : NULL;
}

long connection_register_server(struct cap_group *group, uintptr_t handler, uint32_t flags);

/* The caller gets the one reference. */
long connection_create(struct cap_group *client, struct cap_group *server, uint32_t flags,
                       struct connection **connection);

/* For a process that has died: later calls to it fail. */
void connection_refuse_calls(const struct cap_group *server);

/* Frees the closed connections that no thread is inside any more. The world is stopped. */
void connection_sweep(void);

/* Waits, as a system call, for a badge that is gone. */
long connection_wait_closed(struct cap_group *server, deadline_t deadline, badge_t *badge);

/* Calls are counted by the server's entry, in its own records, however they came. */
void connection_describe(const struct connection *connection, struct connection_info *info);
uint64_t connection_calls_served(const struct cap_group *server);
uint64_t connection_gate_calls(void);
