/* waitpid and kill. No process can be stopped. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chcore/posix.h>
#include <chcore/process.h>

#include "process/verdict.h"
#include "system/clock.h"

pid_t wait4(pid_t pid, int *status, int options, struct rusage *usage)
{
    struct process_end end;

    if (options & ~(WNOHANG | WUNTRACED))
        return (pid_t)posix_failure(-EINVAL);

    struct procmgr_wait request = {.deadline = options & WNOHANG ? DEADLINE_NOW : DEADLINE_NEVER};
    if (pid > 0) {
        request.pid = (uint32_t)pid;
    } else if (pid != -1) {
        request.pid = pid ? -(uint32_t)pid : (uint32_t)getpgrp();
        request.flags = WAIT_FOR_GROUP;
    }
    long result = procmgr_await_child(request, &end);
    if (result == -ETIMEDOUT)
        return 0;
    if (result > 0 && status)
        *status = end.signal ? end.signal : end.status << 8;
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

int kill(pid_t pid, int signal)
{
    if (pid <= 0)
        return (int)posix_failure(-ENOTSUP);
    if ((uint32_t)pid == process_page()->pid)
        return raise(signal);

    if (signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU)
        return (int)posix_failure(-ENOTSUP);
    return (int)posix_result(process_kill_pid((uint32_t)pid, signal, KILL_CATCHABLE, NULL));
}
