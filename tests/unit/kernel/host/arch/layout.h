/* On the host, physical memory and the CPU's own pages are ordinary variables. */
#pragma once

#include_next <arch/layout.h>

extern char host_memory[], host_cpu[], host_entry[], host_trap_stack[];

#undef DIRECT_MAP
#undef FIXED_CPU
#undef FIXED_ENTRY
#undef FIXED_TRAP_STACK
#define DIRECT_MAP ((unsigned long)host_memory)
#define FIXED_CPU host_cpu
#define FIXED_ENTRY host_entry
#define FIXED_TRAP_STACK host_trap_stack
