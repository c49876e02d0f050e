/*
 * Calls that the kernel carries. It does what a gate would, to the same records, and the thread
 * then goes on in the other process. Nothing is copied and nothing is scheduled.
 *
 * This is the system's hottest C. It is inline and calls nothing, so that the words stay in their
 * registers.
 */
#pragma once

#include <gate.h>
#include <object/area.h>

/* Where a thread goes on. */
struct landing {
    struct cap_group *group;
    uintptr_t rip, rsp;
};

/* Every call that no gate ends is ended by this. `record` is the client's, and is waiting. */
static ALWAYS_INLINE struct landing call_return(struct cap_group *client,
                                                struct call_record *record)
{
    record->waiting = LINK_NONE;
    return (struct landing){client, client->base + SLOT_SYSCALL + SYSCALL_PAGE_RETURN,
                            record->stack};
}

/* From the client's `end`, with its stack at `rsp`. False, with nothing changed, if it cannot. */
static ALWAYS_INLINE bool call_try(size_t index, struct cap_group *client, struct endpoint *end,
                                   uintptr_t rsp, struct landing *to)
{
    struct connection *connection = container_of(end, struct connection, client);
    struct cap_group *server = connection->server.group;
    struct call_record *theirs = server->records[index];

    if (unlikely(!theirs || theirs->entered != LINK_NONE))
        return false;
    struct call_record *ours = client->records[index];
    ours->stack = rsp;
    ours->waiting = end->link;
    theirs->entered = connection->server.link;
    __atomic_fetch_add(&connection->kernel_calls, 1, __ATOMIC_RELAXED);
    *to = (struct landing){server, connection->server.entry,
                           connection->server.stack + (index << AREA_SHIFT)};
    return true;
}

/* Likewise from the server's `end`. As in a gate, it is enough that the client waits there. */
static ALWAYS_INLINE bool call_try_return(size_t index, struct cap_group *server,
                                          struct endpoint *end, struct landing *to)
{
    const struct endpoint *caller = &container_of(end, struct connection, server)->client;
    struct cap_group *client = caller->group;
    struct call_record *theirs = client->records[index];

    if (unlikely(!theirs || theirs->waiting != caller->link))
        return false;
    server->records[index]->entered = LINK_NONE;
    *to = call_return(client, theirs);
    return true;
}

/* With the lock: makes the server's record if need be, and then calls. Gives 0 or an error. */
long call_slowly(struct thread *thread, struct endpoint *end, struct landing *to);
