/* The console's input: raw bytes, and Ctrl-C. Echo and editing are libc's and the shell's. */
#pragma once

#include <lib/base.h>

/* From the interrupt. */
void console_receive(void);

/* Waits, as a system call, until there is input; gives how much. */
long console_wait_input(deadline_t deadline);

/* No more than console_wait_input has just given. */
void console_take(char *bytes, size_t size);

long console_wait_break(uint64_t seen, deadline_t deadline);
