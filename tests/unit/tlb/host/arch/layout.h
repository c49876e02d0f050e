/* On the host, memory is an ordinary array, and the test says which CPU is running. */
#pragma once

#include_next <arch/layout.h>

extern char host_memory[], *host_cpu;
extern unsigned long host_out_entry, host_out_word;

#undef DIRECT_MAP
#undef FIXED_CPU
#undef FIXED_OUT
#undef FIXED_OUT_TABLE
#define DIRECT_MAP ((unsigned long)host_memory)
#define FIXED_CPU host_cpu
#define FIXED_OUT (&host_out_word)
#define FIXED_OUT_TABLE (&host_out_entry)
