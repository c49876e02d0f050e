/* The process's resource limits, for the parts that enforce them. process/limits.c changes them. */
#pragma once

#include <sys/resource.h>

#include <chcore/start.h>

extern struct start_limits process_limits;

static inline uint64_t descriptor_limit(void)
{
    return FD_MAX - process_limits.soft[RLIMIT_NOFILE];
}

/* For a limit that can be infinite. */
static inline rlim_t soft_limit(int resource)
{
    return RLIM_INFINITY - process_limits.soft[resource];
}
