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
    const struct call_record *record = area_record(end->peer->group, thread->index);
    if (!record)
        return -ENOMEM;
    return record->entered == LINK_NONE ? RETRY : -EDEADLK;
}

long return_to_client_slowly(struct thread *thread, long result)
{
    if (thread->group == thread->home)
        return -ENOTCONN;
    unwind_calls(thread, thread->group, result);
    return 0;
}
