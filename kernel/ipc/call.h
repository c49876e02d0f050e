/*
 * Calls that the kernel carries: it does what a gate would, to the same records, and then resumes
 * the thread in the other process. Nothing is copied and nothing is scheduled. These are inline
 * because they are the system's hottest C; each returns only to report an error.
 */
#pragma once

#include <gate.h>
#include <ipc/area.h>
#include <ipc/chain.h>
#include <sched/resume.h>

static inline __attribute__((always_inline)) long
call_server(struct thread *thread, struct cap_group *client, uint64_t number, uintptr_t rsp,
            uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    struct endpoint *end = endpoint_of(client, number);

    if (unlikely(!end || end->is_server || end->connection->is_closed))
        return -ENOTCONN;
    struct connection *connection = container_of(end, struct connection, client);
    struct cap_group *server = connection->server.group;
    if (unlikely(!cap_group_is_alive(server)))
        return -EOWNERDEAD;
    struct call_record *theirs = server->records[thread->index];
    if (unlikely(!theirs) && !(theirs = area_record(server, thread->index)))
        return -ENOMEM;
    if (unlikely(theirs->entered != LINK_NONE))
        return -EDEADLK;

    struct call_record *ours = client->records[thread->index];
    ours->stack = rsp;
    ours->waiting = endpoint_link(end);
    theirs->entered = endpoint_link(&connection->server);
    connection->kernel_calls++;
    thread->group = server;
    fpu_disarm();
    resume_at(server, theirs, connection->server.entry,
              area_base(server, thread->index) + AREA_RECORD, a, b, c, d);
}

static inline __attribute__((always_inline)) long
return_to_client(struct thread *thread, struct cap_group *server, uint64_t result)
{
    struct endpoint *caller = chain_caller(server, thread->index);

    if (unlikely(server == thread->home))
        return -ENOTCONN;
    if (unlikely(!caller || caller->connection->is_closed)) {
        chain_unwind(thread, server, (long)result);
        resume();
    }

    struct cap_group *client = caller->group;
    struct call_record *theirs = client->records[thread->index];
    server->records[thread->index]->entered = LINK_NONE;
    theirs->waiting = LINK_NONE;
    thread->group = client;
    fpu_disarm();
    resume_at(client, theirs, client->base + SLOT_SYSCALL + SYSCALL_PAGE_RETURN, theirs->stack,
              result, 0, 0, 0);
}
