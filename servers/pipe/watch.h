/* Threads that wait for a pipe to change. Both functions need `table_lock`. */
#pragma once

#include "table.h"

/* Wakes the pipe's readers and writers, and every poll. */
void announce_change(struct pipe *pipe);

/* Drops the notifications that a client left armed. */
void watch_forget(badge_t badge);
