#include <arch/world.h>
#include <gate.h>
#include <ipc/area.h>
#include <ipc/chain.h>
#include <sched/wait.h>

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

static void leave(struct cap_group *group, uint32_t index)
{
    struct call_record *record = group->records[index];

    if (!cap_group_is_alive(group)) {
        area_release_record(group, index);
    } else if (record) {
        record->entered = LINK_NONE;
        record->waiting = LINK_NONE;
    }
}

/* Follows the calls back from `group`, leaving each process, to the first live caller. */
static struct cap_group *descend(struct cap_group *group, uint32_t index, long *result)
{
    for (;;) { /* ends, because leaving a process breaks its link */
        struct endpoint *caller = chain_caller(group, index);
        leave(group, index);
        if (!caller)
            break;
        group = caller->group;
        if (cap_group_is_alive(group))
            return group;
        *result = -EOWNERDEAD;
    }
    *result = -EOWNERDEAD;
    return NULL;
}

void chain_unwind(struct thread *thread, struct cap_group *group, long result)
{
    world_stop();
    struct cap_group *caller = group ? descend(group, thread->index, &result) : NULL;
    struct cap_group *home = thread->home;

    if (!caller)
        climb(thread, &caller);
    if (caller) {
        struct call_record *record = caller->records[thread->index];
        record->waiting = LINK_NONE;
        thread_redirect(thread, caller, caller->base + SLOT_SYSCALL + SYSCALL_PAGE_END_CALL,
                        record->stack, result);
    } else if (cap_group_is_alive(home)) {
        thread_redirect(thread, home, home->base + SLOT_LOST_THREAD, 0, result);
    } else {
        thread_end(thread);
    }
    connection_sweep();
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

void chain_cancel_abandoned(void)
{
    for_each_thread(thread)
        if (thread->state == THREAD_BLOCKED && (thread->wait_flags & WAIT_CANCELLABLE) &&
            chain_is_abandoned(thread))
            wait_wake(thread, -ECANCELED);
}
