/* Waiting for a child to end, stop or go on. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chcore/posix.h>
#include <chcore/process.h>

#include "process/verdict.h"
#include "signal/hooks.h"
#include "system/clock.h"

static int status_of(const struct process_end *end)
{
    if (end->status == PROCMGR_STATUS_ALIVE)
        return end->signal == SIGCONT ? __WCONTINUED_STATUS : end->signal << 8 | 0x7f;
    return end->signal ? end->signal : end->status << 8;
}

pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    struct process_end end;

    if (options & ~(WNOHANG | WUNTRACED | WCONTINUED))
        return (pid_t)posix_failure(-EINVAL);

    struct procmgr_wait request = {.deadline = options & WNOHANG ? DEADLINE_NOW : DEADLINE_NEVER};
    if (pid > 0) {
        request.pid = (uint32_t)pid;
    } else if (pid != -1) {
        request.pid = pid ? -(uint32_t)pid : (uint32_t)getpgrp();
        request.flags = WAIT_FOR_GROUP;
    }
    request.flags |=
        (options & WUNTRACED ? WAIT_FOR_STOP : 0) | (options & WCONTINUED ? WAIT_FOR_CONTINUE : 0);
    long result = procmgr_await_child(request, &end);
    if (result > 0 && signals_collect)
        signals_collect(); /* or its SIGCHLD might interrupt some later call */
    if (result == -ETIMEDOUT)
        return 0;
    if (result > 0 && status)
        *status = status_of(&end);
    if (result > 0 && usage)
        *usage = usage_of(end.cpu_ns);
    return (pid_t)posix_result(result);
}

pid_t wait3(int *status, int options, struct rusage *usage)
{
    return wait4(-1, status, options, usage);
}

pid_t waitpid(pid_t pid, int *status, int options)
{
    return wait4(pid, status, options, NULL);
}

pid_t wait(int *status)
{
    return waitpid(-1, status, 0);
}
