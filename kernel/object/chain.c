#include <object/chain.h>

/* Processes that agree with each other can make a ring, so every walk is bounded. */
#define LONGEST_CHAIN (2 * MAX_PROCESSES)

static bool is_waiting(const struct cap_group *group, uint32_t index)
{
    return group->records[index] && group->records[index]->waiting != LINK_NONE;
}

static struct cap_group *callee_of(const struct cap_group *group, uint32_t index)
{
    const struct call_record *record = group->records[index];
    struct endpoint *end = record ? endpoint_of(group, record->waiting - 1) : NULL;

    return end && chain_caller(end->peer->group, index) == end ? end->peer->group : NULL;
}

/* Follows the calls from the thread's home. `waiter` is the last live process that waits. */
static struct cap_group *climb(const struct thread *thread, struct cap_group **waiter)
{
    struct cap_group *group = thread->home;

    *waiter = NULL;
    for (int i = 0; i < LONGEST_CHAIN; i++) {
        if (cap_group_is_alive(group) && is_waiting(group, thread->index))
            *waiter = group;
        struct cap_group *next = callee_of(group, thread->index);
        if (!next)
            break;
        group = next;
    }
    return group;
}

struct cap_group *chain_holder(const struct thread *thread)
{
    struct cap_group *waiter;
    struct cap_group *top = climb(thread, &waiter);

    return cap_group_is_alive(top) && !is_waiting(top, thread->index) ? top : NULL;
}

struct cap_group *chain_last_waiter(const struct thread *thread)
{
    struct cap_group *waiter;

    climb(thread, &waiter);
    return waiter;
}

bool chain_passes_through(const struct thread *thread, const struct cap_group *group)
{
    const struct cap_group *lower = thread->home;
    const struct cap_group *upper = thread->group;
    bool has_called = is_waiting(group, thread->index);

    for (int i = 0; has_called && i < LONGEST_CHAIN && (lower || upper); i++) {
        if (lower == group || upper == group)
            return true;
        const struct endpoint *caller = upper ? chain_caller(upper, thread->index) : NULL;
        upper = caller ? caller->group : NULL;
        lower = lower ? callee_of(lower, thread->index) : NULL;
    }
    return false;
}

bool chain_is_abandoned(const struct thread *thread)
{
    const struct cap_group *group = thread->group;

    for (int i = 0; group != thread->home; i++) {
        const struct endpoint *caller = chain_caller(group, thread->index);
        if (!caller || caller->connection->is_closed || i == LONGEST_CHAIN)
            return true;
        group = caller->group;
    }
    return false;
}
