/*
 * Lets poll() wait for the console along with other kinds. The kernel's console notifies nobody, so
 * a thread waits for input, without taking any, on behalf of the watchers.
 */
#pragma once

#include <uapi/types.h>

/* Notifies when the kernel has input, even if it has some already. Gives 0 or -ENOMEM. */
int console_watch(cap_t notification);
void console_unwatch(cap_t notification);

/* In the child of a fork, which has neither the thread nor the notifications. */
void console_watch_after_fork(void);
