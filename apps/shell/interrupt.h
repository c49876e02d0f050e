/* Ctrl-C, in an interactive shell. Until interrupt_start, the rest does nothing. */
#pragma once

#include "jobs.h"

/* Starts the thread that ends the foreground job, and all its descendants, at Ctrl-C. */
void interrupt_start(void);

/* Names the foreground job's processes, or none. A pending Ctrl-C ends them at once. */
void interrupt_aim(const struct child *children, size_t count);

/* Whether Ctrl-C was typed since interrupt_forget. */
bool interrupt_pending(void);
void interrupt_forget(void);
