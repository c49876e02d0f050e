/* The POSIX options that this port adds, so that newlib's headers declare their functions. */
#pragma once

#include_next <sys/features.h>

#define _POSIX_CLOCK_SELECTION 200809L
#define _POSIX_CPUTIME 200809L
#define _POSIX_MONOTONIC_CLOCK 200809L
#define _POSIX_THREADS 200809L
#define _POSIX_TIMEOUTS 200809L
#define _POSIX_TIMERS 200809L
