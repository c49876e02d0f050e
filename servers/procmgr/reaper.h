/*
 * The end of a process. Its capability is closed at once, which frees all that it held; only a
 * record of its status stays, until its parent waits for it or ends too.
 */
#pragma once

#include "table.h"

/* A process that is killed or crashes has this status plus the signal. */
#define SIGNAL_STATUS 128

/* Starts the thread that hears of deaths. */
long reaper_start(void);

/* What every new process names as its `on_death`. */
cap_t reaper_notification(void);

/* With the lock: takes note of every death so far, for a caller that cannot wait for the thread. */
void reaper_collect(void);

/*
 * Without the lock: waits, for a bounded time, until what an ended process held is free again: its
 * memory, and its locks, pipes and ports in the servers. Whoever is told of the end expects that.
 */
void reaper_await_release(uint32_t pid);

/* Without the lock: process_wait, for a child of `parent`. */
long reaper_wait(uint32_t parent, const struct procmgr_wait *request, struct process_end *end);
