/*
 * Calls that the kernel carries: it does what a gate would, to the same records, and then resumes
 * the thread in the other process. Nothing is copied and nothing is scheduled.
 *
 * This is the system's hottest C. The inline functions do the usual case, take no lock and call
 * nothing, so that the words stay in their registers; otherwise they return with nothing changed.
 */
#pragma once

#include <gate.h>
#include <object/area.h>
#include <object/chain.h>
#include <sched/resume.h>

static ALWAYS_INLINE void call_server(struct thread *thread, struct cap_group *client,
                                      uint64_t number, uintptr_t rsp, uint64_t a, uint64_t b,
                                      uint64_t c, uint64_t d)
{
    uint32_t index = thread->index;
    struct endpoint *end = endpoint_of(client, number);

    if (unlikely(!end || !end->takes_calls))
        return;
    struct connection *connection = container_of(end, struct connection, client);
    struct cap_group *server = connection->server.group;
    struct call_record *theirs = server->records[index];
    if (unlikely(!theirs || theirs->entered != LINK_NONE))
        return;

    struct call_record *ours = client->records[index];
    ours->stack = rsp;
    ours->waiting = end->link;
    theirs->entered = connection->server.link;
    __atomic_fetch_add(&connection->kernel_calls, 1, __ATOMIC_RELAXED);
    thread->group = server;
    resume_at(server, connection->server.entry, area_base(server, index) + AREA_RECORD, a, b, c, d);
}

static ALWAYS_INLINE _Noreturn void resume_client(struct thread *thread, struct cap_group *client,
                                                  struct call_record *record, uint64_t result)
{
    record->waiting = LINK_NONE;
    thread->group = client;
    resume_at(client, client->base + SLOT_SYSCALL + SYSCALL_PAGE_END_CALL, record->stack, result, 0,
              0, 0);
}

static ALWAYS_INLINE void return_to_client(struct thread *thread, struct cap_group *server,
                                           uint64_t result)
{
    uint32_t index = thread->index;
    struct endpoint *caller = chain_caller(server, index);

    if (unlikely(!caller || caller->connection->is_closed))
        return;

    struct cap_group *client = caller->group;
    struct call_record *theirs = client->records[index];
    struct call_record *ours = server->records[index];
    ours->entered = LINK_NONE;
    resume_client(thread, client, theirs, result);
}

/* A reply gate has done the server's half of a return, and exists only while `end` is open. */
static ALWAYS_INLINE void reply_to_client(struct thread *thread, struct endpoint *end,
                                          uint64_t result)
{
    const struct endpoint *caller = &container_of(end, struct connection, server)->client;
    struct call_record *theirs = caller->group->records[thread->index];

    if (unlikely(!theirs || theirs->waiting != caller->link))
        return;
    resume_client(thread, caller->group, theirs, result);
}

/* The other cases, as system calls: each gives an error, or sends the thread on. */
long call_server_slowly(struct thread *thread, uint64_t number);
long return_to_client_slowly(struct thread *thread, long result);
