/*
 * Waiting. The kernel has one stack a CPU, so no thread sleeps inside it: a system call that must
 * wait queues its thread and returns at once, and whoever wakes the thread supplies the result.
 */
#pragma once

#include <object/thread.h>
#include <sched/next.h>

enum {
    WAIT_CANCELLABLE = FUTEX_CANCELLABLE,
    WAIT_INTERRUPTIBLE = FUTEX_INTERRUPTIBLE,
    WAIT_ON_FUTEX = 1 << 2,   /* which, unless it is cancellable, is a wait for a lock */
    WAIT_THEN_RETRY = 1 << 3, /* woken without an error, the thread makes its system call again */
};

/* Whether an upcall that is due ends such a wait, with EINTR. */
bool wait_is_interrupted(const struct thread *thread, uint32_t flags);

/* With no `queue` it is a sleep, for which reaching the deadline is success. */
struct next wait_on(struct list *queue, deadline_t deadline, uint32_t flags);

void wait_wake(struct thread *thread, long result);
void wait_wake_all(struct list *queue, long result);

/* Ends the cancellable waits of the threads whose answer nobody is left to take. */
void wait_cancel_abandoned(void);

/* Wakes those whose time has come, and gives the next deadline. */
deadline_t wait_expire(deadline_t now);
