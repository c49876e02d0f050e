/* Ctrl-C, in an interactive shell. Until interrupt_start, the rest does nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts the thread that ends the foreground job, and all its descendants, at Ctrl-C. */
void interrupt_start(void);

/* Names the foreground job, or none with 0. A pending Ctrl-C ends it at once. */
void interrupt_aim(uint32_t pid);

/* Whether Ctrl-C was typed since interrupt_forget. */
bool interrupt_pending(void);
void interrupt_forget(void);
