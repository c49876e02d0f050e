#include <ipc/connect.h>
#include <object/area.h>
#include <object/chain.h>
#include <process/thread.h>
#include <process/unwind.h>
#include <sched/wait.h>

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
        if (caller && cap_group_is_alive(caller->group))
            return caller->group;
        *result = -EOWNERDEAD;
        if (!caller)
            return NULL;
        group = caller->group;
    }
}

static void give_result(struct thread *thread, struct landing to, long result)
{
    if (thread->state == THREAD_BLOCKED)
        wait_wake(thread, result);
    thread_send(thread, to);

    /* What the last process left in the registers is not for the next. A paused CPU reloads them.
     */
    memset(thread->words, 0, sizeof(thread->words));
    thread->words[0] = (uint64_t)result;
    thread->fpu = FPU_AT_START;
    if (thread == this_cpu->thread)
        fpu_load(&thread->fpu);
}

void unwind_calls(struct thread *thread, struct cap_group *group, long result)
{
    struct cap_group *caller = group ? descend(group, thread->index, &result) : NULL;
    struct cap_group *home = thread->home;

    if (!caller)
        caller = chain_last_waiter(thread);
    if (caller)
        give_result(thread, call_return(caller, caller->records[thread->index]), result);
    else if (cap_group_is_alive(home))
        give_result(thread, (struct landing){home, home->base + SLOT_LOST_THREAD, 0}, result);
    else
        thread_end(thread);
    connection_sweep();
}
