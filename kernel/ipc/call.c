#include <ipc/call.h>
#include <ipc/unwind.h>
#include <sched/wait.h>

long call_server_slowly(struct thread *thread, uint64_t number)
{
    const struct endpoint *end = endpoint_of(thread->group, number);

    if (!end || end->is_server || end->connection->is_closed)
        return -ENOTCONN;
    if (!cap_group_is_alive(end->peer->group))
        return -EOWNERDEAD;

    /* A client can be refused. A server in the middle of a client's request has to go on. */
    struct cap_group *server = end->peer->group;
    if (!area_record(server, account_of(thread->home), thread->index) &&
        (thread->group == thread->home ||
         area_fill(server, area_base(server, thread->index) + AREA_RECORD)))
        return -ENOMEM;
    return server->records[thread->index]->entered == LINK_NONE ? RETRY : -EDEADLK;
}

long return_to_client_slowly(struct thread *thread, long result)
{
    if (thread->group == thread->home)
        return -ENOTCONN;
    unwind_calls(thread, thread->group, result);
    return 0;
}
