/* Signals that a process has asked to ignore or to catch. libc/signal/action.c is the other end. */
#pragma once

#include "table.h"

/* Whether `signal` would not end the process. Both functions need `table_lock`. */
bool signal_is_taken(const struct process *process, int signal);

/* Hands a caught signal to the process's listener, and drops any other. */
void signal_post(struct process *process, int signal);
