/* A process's clock and its nice value. The kernel has one priority, so the latter is always 0. */
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include <chcore/posix.h>
#include <chcore/process.h>

static bool is_self(id_t pid)
{
    return !pid || pid == process_page()->pid;
}

static bool exists(id_t pid)
{
    struct process_entry entry;

    return is_self(pid) || process_describe(pid, &entry) >= 0;
}

int clock_getcpuclockid(pid_t pid, clockid_t *clock)
{
    if (!is_self((id_t)pid))
        return exists((id_t)pid) ? EPERM : ESRCH;
    *clock = CLOCK_PROCESS_CPUTIME_ID;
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
