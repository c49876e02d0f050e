/* On the host, the test sets the time and the address of a fault. */
#pragma once

#include_next <arch/x86.h>

extern uint64_t host_ticks, host_cr2, host_cr4;

#undef read_cr
#undef write_cr
#define rdtsc() host_ticks
#define read_cr(number) host_cr##number
#define write_cr(number, value) (host_cr##number = (value))
