/* The handlers of pthread_atfork. Weak, so that only a program that has some links them. */
#pragma once

#include <stdbool.h>

/* fork calls the first, and then the second: in both processes, or in the parent if it fails. */
void atfork_before(void) __attribute__((weak));
void atfork_after(bool is_child) __attribute__((weak));
