/* From POSIX's times to the kernel's deadlines. Each gives false for an invalid time or clock. */
#pragma once

#include <time.h>

#include <chcore/clock.h>

/* When `clock`, CLOCK_REALTIME or CLOCK_MONOTONIC, will show `time`. */
bool deadline_at(clockid_t clock, const struct timespec *time, deadline_t *deadline);

/* When `interval` will have passed. */
bool deadline_in(const struct timespec *interval, deadline_t *deadline);
