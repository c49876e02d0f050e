/*
 * The kernel's one lock. CPUs get it in the order in which they ask. It guards every shared field
 * of the kernel that does not name another guard.
 */
#pragma once

#include <arch/cpu.h>

extern struct ticket_lock {
    uint32_t next;    /* taken atomically */
    uint32_t serving; /* written only by the holder */
} the_lock;

void send_pokes(void);

static ALWAYS_INLINE void kernel_lock(void)
{
    uint32_t ticket = __atomic_fetch_add(&the_lock.next, 1, __ATOMIC_RELAXED);

    while (unlikely(__atomic_load_n(&the_lock.serving, __ATOMIC_ACQUIRE) != ticket))
        cpu_relax();
}

static ALWAYS_INLINE void kernel_unlock(void)
{
    __asm__ volatile("incl %0" : "+m"(the_lock.serving) : : "memory"); /* a store releases */
    if (unlikely(this_cpu->pokes_due))
        send_pokes();
}

/* Interrupts another CPU once the lock is free. Sooner, it would only spin for the lock. */
static inline void poke(const struct cpu *cpu)
{
    this_cpu->pokes_due |= 1u << cpu->number;
}
