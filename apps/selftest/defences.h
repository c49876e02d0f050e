/* Which defences this boot has, by the kernel's own account. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    NEEDS_KEYS = 1 << 0,
    NEEDS_MONITOR = 1 << 1,
    NEEDS_SCANNER = 1 << 2,
};

/* Says which of those needs is not met, or gives NULL. */
const char *defence_missing(unsigned needs);

uintptr_t kernel_canary_address(void);
bool kernel_canary_is_intact(void);
