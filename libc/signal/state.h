/*
 * The actions, the mask and the pending signals. All belong to the process, where newlib's belong
 * to one thread. raise.c, which nearly every program links, needs nothing of action.c.
 */
#pragma once

#include <signal.h>

#include <chcore/lock.h>

struct signal_state {
    struct lock lock; /* never held while a handler runs */
    struct sigaction actions[NSIG];
    sigset_t blocked;
    sigset_t pending;
};

extern struct signal_state signals;

static inline sigset_t signal_bit(int number)
{
    return (sigset_t)1 << number;
}

/* Raises the pending signals that are no longer blocked. */
void signals_deliver_pending(void);

/* Whether a read of the console goes on after Ctrl-C. */
bool signal_restarts_reads(void);
/* For the last thread. Weak, so that only a program that sets a signal's action links it. */
void signals_stop_listening(void) __attribute__((weak));
