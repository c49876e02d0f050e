/* Time, from the time-stamp counter, and this CPU's timer. */
#pragma once

#include <arch/x86.h>

#define NS_PER_MS 1000000ul
#define NS_PER_SECOND 1000000000ul

struct clock {
    uint64_t boot_ticks;
    uint64_t ns_per_tick_q32;
    uint64_t timer_counts_per_ns_q32;
    uint64_t boot_unix_seconds;
};

extern struct clock clock;

void clock_init(void);

static inline deadline_t clock_now(void)
{
    return (deadline_t)((unsigned __int128)(rdtsc() - clock.boot_ticks) * clock.ns_per_tick_q32 >>
                        32);
}

/* Makes sure of a timer interrupt at `due` or sooner. */
void clock_interrupt_by(deadline_t due);
