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

/* Takes waitid's options, and wait4's `pid`. Gives 0 if WNOHANG has found nothing. */
static long await(pid_t pid, int options, struct process_end *end)
{
    struct procmgr_wait request = {.deadline = options & WNOHANG ? DEADLINE_NOW : DEADLINE_NEVER,
                                   .flags = (options & WSTOPPED ? WAIT_FOR_STOP : 0) |
                                            (options & WCONTINUED ? WAIT_FOR_CONTINUE : 0) |
                                            (options & WNOWAIT ? WAIT_ONLY_LOOK : 0) |
                                            (options & WEXITED ? 0 : WAIT_NOT_FOR_END)};

    if (pid > 0) {
        request.pid = (uint32_t)pid;
    } else if (pid != -1) {
        request.pid = pid ? -(uint32_t)pid : (uint32_t)getpgrp();
        request.flags |= WAIT_FOR_GROUP;
    }
    long result = procmgr_await_child(request, end);
    if (result > 0 && signals_collect)
        signals_collect(); /* or its SIGCHLD might interrupt some later call */
    return result == -ETIMEDOUT ? 0 : result;
}

pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    struct process_end end;

    if (options & ~(WNOHANG | WUNTRACED | WCONTINUED))
        return (pid_t)posix_failure(-EINVAL);

    long result = await(pid, options | WEXITED, &end);
    if (result > 0 && status)
        *status = status_of(&end);
    if (result > 0 && usage)
        *usage = usage_of(end.cpu_ns);
    return (pid_t)posix_result(result);
}

static siginfo_t info_of(pid_t pid, const struct process_end *end)
{
    int code = end->signal ? CLD_KILLED : CLD_EXITED;

    if (end->status == PROCMGR_STATUS_ALIVE)
        code = end->signal == SIGCONT ? CLD_CONTINUED : CLD_STOPPED;
    return (siginfo_t){.si_signo = SIGCHLD,
                       .si_code = code,
                       .si_pid = pid,
                       .si_status = end->signal ? end->signal : end->status};
}

int waitid(idtype_t kind, id_t id, siginfo_t *info, int options)
{
    const int events = WEXITED | WSTOPPED | WCONTINUED;
    struct process_end end;
    pid_t pid = (pid_t)id;

    if (options & ~(events | WNOHANG | WNOWAIT) || !(options & events) ||
        !(kind == P_ALL || (kind == P_PID && pid > 0) || (kind == P_PGID && pid >= 0)))
        return (int)posix_failure(-EINVAL);
    /* -1 would mean any child. The group with that number is procmgr's, and has no other member. */
    if (kind == P_PGID && pid == PROCMGR_PID)
        return (int)posix_failure(-ECHILD);

    long result = await(kind == P_ALL ? -1 : kind == P_PID ? pid : -pid, options, &end);
    if (result < 0)
        return (int)posix_failure(result);
    if (info)
        *info = result ? info_of((pid_t)result, &end) : (siginfo_t){0};
    return 0;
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
