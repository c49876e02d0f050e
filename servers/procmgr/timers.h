/* The timers of setitimer, which send a process a signal. The reaper's thread keeps time for them.
 */
#pragma once

#include <chcore/proto/procmgr.h>

struct timer {
    uint64_t due_ns; /* on the machine's clock or the process's CPU time; 0 if it is off */
    uint64_t interval_ns;
};

/* With the lock: sends the signals that are due, and gives the time to look again. */
deadline_t timers_expire(void);
