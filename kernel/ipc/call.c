#include <ipc/call.h>

long call_server_slowly(struct thread *thread, uint64_t number, const uint64_t words[4])
{
    const struct endpoint *end = endpoint_of(thread->group, number);

    if (!end || end->is_server || end->connection->is_closed)
        return -ENOTCONN;
    if (!cap_group_is_alive(end->peer->group))
        return -EOWNERDEAD;
    if (!area_record(end->peer->group, thread->index))
        return -ENOMEM;
    call_server(thread, thread->group, number, thread->rsp, words[0], words[1], words[2], words[3]);
    return -EDEADLK; /* all that is left to stop it */
}

long return_to_client_slowly(struct thread *thread, long result)
{
    if (thread->group == thread->home)
        return -ENOTCONN;
    chain_unwind(thread, thread->group, result);
    return 0;
}
