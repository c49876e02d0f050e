/* From POSIX's times to the kernel's deadlines. Each gives false for an invalid time or clock. */
#pragma once

#include <sys/resource.h>
#include <time.h>

#include <chcore/clock.h>

/* When `clock`, CLOCK_REALTIME or CLOCK_MONOTONIC, will show `time`. */
bool deadline_at(clockid_t clock, const struct timespec *time, deadline_t *deadline);

/* When `interval` will have passed. */
bool deadline_in(const struct timespec *interval, deadline_t *deadline);

/* The CPU time of the children that this process has waited for, with that of theirs. */
extern uint64_t children_cpu_ns;

struct rusage usage_of(uint64_t spent_ns);

/* A CPU clock has its kind in the low byte. Above that is a pid or an area, or 0 for the caller's.
 */
#define CLOCK_KIND_BITS 8

static inline clockid_t cpu_clock_of(clockid_t kind, uintptr_t owner)
{
    return kind | owner << CLOCK_KIND_BITS;
}

/* Gives another process's CPU time, or an error. It is linked only with clock_getcpuclockid. */
__attribute__((weak)) long process_cpu_ns(uint32_t pid);
