/* A process's clock and its nice value. The kernel has one priority, so the latter is always 0. */
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include <chcore/posix.h>
#include <chcore/process.h>

#include "signal/hold.h"
#include "system/clock.h"

static bool is_self(id_t pid)
{
    return !pid || pid == process_page()->pid;
}

static bool exists(id_t pid)
{
    struct process_entry entry;

    return is_self(pid) || process_describe(pid, &entry) >= 0;
}

long process_cpu_ns(uint32_t pid)
{
    struct process_entry entry;
    uint32_t was_held = signals_hold();
    long result = process_describe(pid, &entry);

    signals_release(was_held);
    return result < 0 ? result : (long)entry.info.cpu_ns;
}

int clock_getcpuclockid(pid_t pid, clockid_t *clock)
{
    if (!exists((id_t)pid))
        return ESRCH;
    *clock = cpu_clock_of(CLOCK_PROCESS_CPUTIME_ID, is_self((id_t)pid) ? 0 : (id_t)pid);
    return 0;
}

int getpriority(int kind, id_t who)
{
    if (kind != PRIO_PROCESS && kind != PRIO_PGRP && kind != PRIO_USER)
        return (int)posix_failure(-EINVAL);
    return (kind == PRIO_USER ? who == 0 : exists(who)) ? 0 : (int)posix_failure(-ESRCH);
}

int setpriority(int kind, id_t who, int value)
{
    if (getpriority(kind, who) < 0)
        return -1;
    return value ? (int)posix_failure(value < 0 ? -EACCES : -EPERM) : 0;
}

int nice(int change)
{
    return change ? (int)posix_failure(-EPERM) : 0;
}
