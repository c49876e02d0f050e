/* The console's input: raw bytes, and Ctrl-C. Echo and editing are libc's and the shell's. */
#pragma once

#include <lib/base.h>
#include <sched/next.h>

/* From the interrupt. */
void console_receive(void);

/* Waits, as a system call, until there is input; takes at most `size` bytes and gives how many. */
struct next console_read(char *bytes, size_t size, deadline_t deadline);

struct next console_wait_break(uint64_t seen, deadline_t deadline);
