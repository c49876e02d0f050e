/* On the host, the firmware's memory and the APICs' registers are ordinary variables. */
#pragma once

#include_next <arch/layout.h>

extern char host_memory[], host_cpu[], host_lapic[], host_ioapic[];

#undef DIRECT_MAP
#undef FIXED_CPU
#undef FIXED_LAPIC
#undef FIXED_IOAPIC
#define DIRECT_MAP ((unsigned long)host_memory)
#define FIXED_CPU host_cpu
#define FIXED_LAPIC host_lapic
#define FIXED_IOAPIC host_ioapic
