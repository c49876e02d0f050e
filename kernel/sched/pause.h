/*
 * Pausing the other CPUs that could be affected by a change.
 *
 * Gates take no lock, and nor does a call that the kernel carries. So what they rely on (entries,
 * keys, present page-table entries, whether a process lives) changes only while every CPU that
 * could be using it is quiet: idle, or waiting at a safe point with its thread saved.
 *
 * A CPU that runs in another space is not interrupted. It is marked CPU_MUST_LOOK, which sends its
 * next call through the lock. One that had begun a call already is marked CPU_PASSING, and is
 * paused too, since it may be on its way to any space.
 *
 * A CPU that is in a gate may need the lock to get out of it, for a page or an interrupt. So the
 * lock is lent while the others are awaited. Whoever takes it then stops at the next safe point,
 * and changes nothing but what a page fault or an interrupt does.
 */
#pragma once

#include <arch/lock.h>
#include <object/thread.h>

/* Each holds until this CPU's own next safe point, and may be repeated. */
void pause_space(const struct space *space);       /* NULL is every space */
void pause_process(const struct cap_group *group); /* which pauses its space, if it lives */

/* The CPU that others are paused for, or NULL. It is written with the lock. */
extern struct cpu *volatile pauser;

bool wait_at_safe_point(void);

/*
 * For a CPU that holds the lock, with its thread saved and outside any gate, before it does
 * anything else. False if meanwhile another CPU has ended the thread or sent it elsewhere.
 */
static ALWAYS_INLINE bool safe_point(void)
{
    return !unlikely(this_cpu->flags) || wait_at_safe_point();
}

/* Before a call without the lock. If it gives false, the call must take the lock after all. */
static ALWAYS_INLINE bool begin_passing(void)
{
    bool must_look;

    __asm__ volatile("lock orl %2, %0"
                     : "+m"(this_cpu->flags), "=@ccs"(must_look)
                     : "i"(CPU_PASSING)
                     : "memory");
    return !must_look;
}

/* Once thread->group says where the thread is going. This writes CPU_PASSING's byte alone. */
static ALWAYS_INLINE void end_passing(void)
{
    __atomic_store_n((volatile uint8_t *)&this_cpu->flags, 0, __ATOMIC_RELEASE);
}
