/* Which physical addresses a driver may be given as its device's registers. */
#pragma once

#include <arch/multiboot.h>

/* Whether the range holds no RAM, and nothing that the kernel or the firmware uses. */
bool is_device_memory(struct range range);
