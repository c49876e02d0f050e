#include <arch/clock.h>
#include <object/chain.h>
#include <sched/sched.h>
#include <sched/wait.h>

static struct list timers = LIST_EMPTY(timers); /* by deadline */

static struct thread *timer_owner(struct list *node)
{
    return container_of(node, struct thread, in_timers);
}

static void start_timer(struct thread *thread, deadline_t deadline)
{
    struct list *position = &timers;

    while (position->previous != &timers && timer_owner(position->previous)->deadline > deadline)
        position = position->previous;
    thread->deadline = deadline;
    list_insert_before(position, &thread->in_timers);
}

static bool has_upcall_due(const struct thread *thread)
{
    return thread->upcall.entry && cap_group_is_alive(thread->home) && upcall_words(thread)->is_due;
}

/* A server is asked to return early only by its own client, as one in between may not allow it. */
bool wait_is_interrupted(const struct thread *thread, uint32_t flags)
{
    if (!has_upcall_due(thread))
        return false;
    if (thread->group == thread->home)
        return flags & WAIT_CANCELLABLE ||
               (flags & WAIT_ON_FUTEX && !upcall_words(thread)->is_held);
    const struct endpoint *caller = chain_caller(thread->group, thread->index);
    return flags & WAIT_INTERRUPTIBLE && caller && caller->group == thread->home;
}

static ALWAYS_INLINE struct next block(struct list *queue, deadline_t deadline, uint32_t flags)
{
    struct thread *thread = this_cpu->thread;

    if (deadline != DEADLINE_NEVER)
        start_timer(thread, deadline);
    if (queue)
        list_insert_before(queue, &thread->in_queue);
    thread->state = THREAD_BLOCKED;
    thread->wait_flags = flags;
    thread->blocks++;
    sched_leave();
    return flags & WAIT_THEN_RETRY ? REPEAT_CALL : AS_SAVED;
}

static NEVER_INLINE struct next check_and_block(struct list *queue, deadline_t deadline,
                                                uint32_t flags)
{
    struct thread *thread = this_cpu->thread;

    thread->may_be_abandoned = chain_is_abandoned(thread);
    if (thread->may_be_abandoned && flags & WAIT_CANCELLABLE)
        return answer(-ECANCELED);
    if (deadline <= clock_now())
        return answer(queue ? -ETIMEDOUT : 0);
    if (wait_is_interrupted(thread, flags))
        return answer(-EINTR);
    clock_interrupt_by(deadline);
    return block(queue, deadline, flags);
}

/* A deadline that is after the timer's next interrupt needs no look at the clock. */
struct next wait_on(struct list *queue, deadline_t deadline, uint32_t flags)
{
    const struct thread *thread = this_cpu->thread;

    if (unlikely(thread->may_be_abandoned || deadline < this_cpu->timer_due ||
                 has_upcall_due(thread)))
        return check_and_block(queue, deadline, flags);
    return block(queue, deadline, flags);
}

void wait_wake(struct thread *thread, long result)
{
    list_remove(&thread->in_queue);
    list_remove(&thread->in_timers);
    thread->words[0] = (uint64_t)result;
    if (result < 0)
        thread->has_frame = false; /* the frame was for a retry */
    sched_ready(thread);
}

void wait_wake_all(struct list *queue, long result)
{
    struct thread *thread;

    list_for_each(thread, queue, in_queue)
        wait_wake(thread, result);
}

deadline_t wait_expire(deadline_t now)
{
    while (!list_is_empty(&timers)) {
        struct thread *thread = timer_owner(timers.next);
        if (thread->deadline > now)
            return thread->deadline;
        wait_wake(thread, list_is_empty(&thread->in_queue) ? 0 : -ETIMEDOUT);
    }
    return DEADLINE_NEVER;
}

void wait_cancel_abandoned(void)
{
    for_each_thread(thread) {
        thread->may_be_abandoned = true;
        if (thread->state == THREAD_BLOCKED && (thread->wait_flags & WAIT_CANCELLABLE) &&
            chain_is_abandoned(thread))
            wait_wake(thread, -ECANCELED);
    }
}
