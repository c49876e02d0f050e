#include <arch/world.h>
#include <gate.h>
#include <ipc/connect.h>
#include <ipc/unwind.h>
#include <object/area.h>
#include <object/chain.h>
#include <sched/thread_life.h>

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

void unwind_calls(struct thread *thread, struct cap_group *group, long result)
{
    world_stop();
    struct cap_group *caller = group ? descend(group, thread->index, &result) : NULL;
    struct cap_group *home = thread->home;

    if (!caller)
        caller = chain_last_waiter(thread);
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
