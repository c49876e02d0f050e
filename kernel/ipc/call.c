#include <ipc/call.h>

long call_slowly(struct thread *thread, struct endpoint *end, struct landing *to)
{
    struct cap_group *server = end->peer->group;

    if (!end->is_open)
        return end->connection->is_closed ? -ENOTCONN : -EOWNERDEAD;

    /* A client can be refused. A server in the middle of a client's request has to go on. */
    if (!area_record(server, account_of(thread->home), thread->index) &&
        (thread->group == thread->home ||
         area_fill(server, area_base(server, thread->index) + AREA_RECORD)))
        return -ENOMEM;
    return call_try(thread->index, thread->group, end, thread->rsp, to) ? 0 : -EDEADLK;
}
