/*
 * Round-robin scheduling, with a run queue for each CPU. A call into a server runs on the caller's
 * turn and CPU, and never comes here.
 */
#pragma once

#include <sched/pause.h>

void sched_init(void);

/* Queues it on the CPU it last ran on, unless that is busy and another that it may use is not. */
void sched_ready(struct thread *thread);

/* Takes the current thread off this CPU. */
void sched_leave(void);

/* From the timer's interrupt: asks for the next thread, which may have to wait for a gate. */
void sched_tick(void);

/*
 * Makes the thread whose turn it is the current one. With none, it idles and does not return. It
 * gives true for a new turn, which sched_begin_turn must then begin before any safe point.
 */
bool sched_choose(void);

/* Loads this CPU with the thread's state. It needs no lock. */
void sched_begin_turn(const struct thread *thread);
