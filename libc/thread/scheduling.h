/* The policies and priorities that POSIX's calls can name. */
#pragma once

#include <errno.h>
#include <sched.h>
#include <stdbool.h>

#define MOST_REAL_TIME_PRIORITY 99

static inline bool is_policy(int policy)
{
    return policy == SCHED_OTHER || policy == SCHED_FIFO || policy == SCHED_RR;
}

static inline int least_priority(int policy)
{
    return policy == SCHED_OTHER ? 0 : 1;
}

static inline int most_priority(int policy)
{
    return policy == SCHED_OTHER ? 0 : MOST_REAL_TIME_PRIORITY;
}

static inline bool is_priority(int policy, int priority)
{
    return priority >= least_priority(policy) && priority <= most_priority(policy);
}

/* Gives 0 if a thread can be scheduled so, or else the error. */
static inline int check_scheduling(int policy, int priority)
{
    if (!is_policy(policy) || !is_priority(policy, priority))
        return EINVAL;
    return policy == SCHED_OTHER ? 0 : EPERM;
}
