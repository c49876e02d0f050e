/*
 * The kernel's one lock, and stopping the other CPUs.
 *
 * Gates and the kernel's usual call path take no lock. What they rely on (entries, endpoints, keys,
 * present page-table entries, whether a process lives) therefore changes only while the world is
 * stopped: every other CPU is idle or paused, with its thread saved and outside any gate.
 *
 * A CPU that is still in a gate may need the lock to get out of it, for a page or an interrupt. So
 * the stopper lets go of the lock while it waits, and must stop the world before any change.
 */
#pragma once

#include <arch/cpu.h>

extern uint32_t world_lock_word;
extern struct cpu *volatile world_stopper;

void world_wait_for_lock(void);
void world_send_pokes(void);

static ALWAYS_INLINE void kernel_lock(void)
{
    if (unlikely(__atomic_exchange_n(&world_lock_word, 1, __ATOMIC_ACQUIRE)))
        world_wait_for_lock();
}

/* Also lets the world go on, if this CPU stopped it. */
static ALWAYS_INLINE void kernel_unlock(void)
{
    if (unlikely(world_stopper == this_cpu->self))
        world_stopper = NULL;
    __atomic_store_n(&world_lock_word, 0, __ATOMIC_RELEASE);
    if (unlikely(this_cpu->pokes_due))
        world_send_pokes();
}

/*
 * Interrupts another CPU once the lock is free. Sooner, it would only spin for the lock; and a host
 * with too few cores would let it do so in place of the holder.
 */
static inline void world_poke(uint32_t number)
{
    this_cpu->pokes_due |= 1u << number;
}

/* Until kernel_unlock. The caller has been through world_pause if it had to. May be repeated. */
void world_stop(void);

/* With the lock held: whether this CPU must call world_pause before it goes any further. */
static ALWAYS_INLINE bool world_wants_pause(void)
{
    return this_cpu->is_quiet || (world_stopper && world_stopper != this_cpu->self);
}

/* Waits, without the lock, until the world goes on, and then catches up with TLB flushes. */
void world_pause(void);
