/* getrlimit and setrlimit. The library keeps the limits, and hands them on to every child. */
#include "base/limits.h"

#include "ipc/procmgr.h"

_Static_assert(RLIM_NLIMITS == START_LIMITS, "a start block holds them all");

static rlim_t highest(int resource)
{
    if (resource == RLIMIT_NOFILE)
        return FD_MAX;
    return resource == RLIMIT_STACK ? AREA_STACK_BYTES : RLIM_INFINITY;
}

/*
 * No core is ever written and no page locked, so any limit on those is kept. As on Linux, root is
 * exempt from the one on processes, and the one on resident memory is only advice.
 */
static bool can_be_lowered(int resource)
{
    return resource != RLIMIT_STACK;
}

int getrlimit(int resource, struct rlimit *limit)
{
    if ((unsigned)resource >= RLIM_NLIMITS)
        return (int)posix_failure(-EINVAL);
    limit->rlim_cur = highest(resource) - process_limits.soft[resource];
    limit->rlim_max = highest(resource) - process_limits.hard[resource];
    return 0;
}

int setrlimit(int resource, const struct rlimit *limit)
{
    if ((unsigned)resource >= RLIM_NLIMITS || limit->rlim_cur > limit->rlim_max)
        return (int)posix_failure(-EINVAL);
    if (limit->rlim_max > highest(resource) - process_limits.hard[resource])
        return (int)posix_failure(-EPERM);
    if (limit->rlim_cur < highest(resource) && !can_be_lowered(resource))
        return (int)posix_failure(-EINVAL);
    if (resource == RLIMIT_CPU) {
        struct procmgr_cpu_limit request = {limit->rlim_cur, limit->rlim_max};
        if (posix_result(PROCMGR_CALL(limit_cpu, &request, NULL, NULL)) < 0)
            return -1;
    }
    process_limits.soft[resource] = highest(resource) - limit->rlim_cur;
    process_limits.hard[resource] = highest(resource) - limit->rlim_max;
    return 0;
}
