/* The end of a run. The log's last line tells a host how it ended. */
#pragma once

#include <lib/base.h>

_Noreturn void power_off(int status);
__attribute__((format(printf, 1, 2))) _Noreturn void panic(const char *format, ...);

/* For the kernel's own invariants, never for what a process controls. */
#define assert(condition) \
    (unlikely(!(condition)) ? panic("%s:%d: %s", __FILE_NAME__, __LINE__, #condition) : (void)0)
