/* What libc and procmgr both know of signals. A set has a bit for each number. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#define SIGNAL_BIT(number) (1UL << (number))

#define SIGNALS_ALL (~SIGNAL_BIT(0))
#define SIGNALS_CATCHABLE (SIGNALS_ALL & ~(SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP)))
#define SIGNALS_QUEUED (~0UL << SIGRTMIN) /* any other is pending at most once */

/* By default, those that are in neither of these end the process. */
#define SIGNALS_HARMLESS \
    (SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) | SIGNAL_BIT(SIGWINCH))
#define SIGNALS_STOPPING \
    (SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) | SIGNAL_BIT(SIGTTOU))

static inline bool is_signal(int number)
{
    return number > 0 && number < NSIG;
}

/* The pending signals that are dropped when this one is sent. */
static inline uint64_t signals_cancelled_by(int number)
{
    if (number == SIGCONT)
        return SIGNALS_STOPPING;
    return SIGNAL_BIT(number) & SIGNALS_STOPPING ? SIGNAL_BIT(SIGCONT) : 0;
}
