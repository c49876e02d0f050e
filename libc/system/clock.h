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
