/* Making a new process the copy, or the successor, of the client that the caller is serving. */
#include <object/chain.h>
#include <posix/fork.h>
#include <syscall/syscall.h>

static long find_both(cap_t cap, struct cap_group **group, struct cap_group **client)
{
    const struct endpoint *end = chain_caller(caller(), this_cpu->thread->index);

    TRY(lookup(cap, &cap_group_type, RIGHT_PLACE, group));
    if (!end || !cap_group_is_alive(*client = end->group))
        return -ENOTCONN;
    return (*group)->state == PROCESS_NEW ? 0 : -EBUSY;
}

struct next sys_cap_group_fork(cap_t group)
{
    struct cap_group *child, *parent;

    OR_ANSWER(find_both(group, &child, &parent));
    long result = fork_copy_some(child, parent);
    return result > 0 ? REPEAT_CALL : answer(result);
}

long sys_cap_group_succeed(cap_t group)
{
    struct cap_group *successor, *client;

    TRY(find_both(group, &successor, &client));
    info_page(successor)->pid = successor->pid = client->pid;
    info_page(successor)->cpu_ns = successor->cpu_ns = client->cpu_ns;
    return 0;
}
