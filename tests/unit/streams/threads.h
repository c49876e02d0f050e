/*
 * Threads that take turns, in a seeded order, under a clock that jumps ahead whenever all of them
 * wait. So a run can be repeated exactly, and an hour of time-outs takes a few milliseconds.
 */
#pragma once

#include <chcore/clock.h>
#include <chcore/lock.h>

#define ENDPOINTS 4 /* connections that a thread has a buffer for */

#define SECONDS(count) ((count)*NS_PER_SECOND)
#define MINUTES(count) SECONDS(60 * (count))

struct thread;

void random_seed(uint64_t seed);
size_t random_below(size_t limit);

/* The thread first runs when the caller waits. */
struct thread *thread_start(void (*run)(void *argument), void *argument);

/* Ends the thread's waits with ECANCELED from now on, as when its process has died. */
void thread_cancel(struct thread *thread);

/* Frees the thread once it has ended. False if it has not by the deadline. */
bool thread_join(struct thread *thread, deadline_t deadline);

/* Whether every other thread waits without a deadline. */
bool threads_are_at_rest(void);

static inline void pause_for(uint64_t ns)
{
    usys_sleep(deadline_after(ns));
}
