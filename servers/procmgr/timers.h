/* The timers of setitimer and RLIMIT_CPU, which send signals. The reaper's thread keeps time. */
#pragma once

#include <chcore/proto/procmgr.h>

struct timer {
    uint64_t due_ns; /* on the machine's clock or the process's CPU time; 0 if it is off */
    uint64_t interval_ns;
    uint64_t limit_ns; /* for a limit: when it was first due */
};

struct process;

/* With the lock: gives a new process the limits of its parent. */
void timers_bequeath(struct process *child, const struct process *parent);

/* With the lock: sends the signals that are due, and gives the time to look again. */
deadline_t timers_expire(void);
