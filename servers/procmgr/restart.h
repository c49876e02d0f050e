/*
 * Restarting the programs of /etc/system.conf. A program that fails is started again in the
 * placement that it had: at once the first time, then after a pause that doubles, up to a limit of
 * failures in a row. Being killed by another process is no failure of its own, and never counts.
 */
#pragma once

#include "table.h"

/* A unit's part. */
struct restart {
    deadline_t due;    /* valid while `is_due` */
    bool is_due;       /* a successor is on its way */
    uint32_t failures; /* in a row */
    uint32_t last_pid; /* of the process that ended */
};

/* Starts the thread that does the restarting. */
long restart_start(void);

/* The rest needs the lock. */

/* Decides what follows the end of the unit's process. */
void restart_consider(struct unit *unit, const struct process *process);

/* Waits, for a bounded time, until the unit's next process is ready or there is to be none. */
void restart_await(const struct unit *unit);
