/*
 * Round-robin scheduling, with a run queue for each CPU. A call into a server runs on the caller's
 * turn and CPU, and never comes here.
 */
#pragma once

#include <arch/world.h>
#include <object/thread.h>

void sched_init(void);

/* Queues it on the CPU it last ran on, unless that is busy and another that it may use is not. */
void sched_ready(struct thread *thread);

/* Takes the current thread off this CPU. */
void sched_leave(void);

/* From the timer's interrupt: asks for the next thread, which may have to wait for a gate. */
void sched_tick(void);

/* Makes the thread whose turn it is the current one. With none, idles and does not return. */
void sched_choose(void);

/* The slow part of sched_safe_point. */
bool sched_pause(void);

/*
 * For a CPU that holds the lock, with its thread saved and outside any gate, before it does
 * anything else. False if meanwhile another CPU has ended the thread or sent it elsewhere.
 */
static ALWAYS_INLINE bool sched_safe_point(void)
{
    return !unlikely(world_wants_pause()) || sched_pause();
}
