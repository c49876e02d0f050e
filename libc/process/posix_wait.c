/* waitpid and kill. There are no process groups, and a signal to another process can only end it.
 */
#include <signal.h>
#include <sys/wait.h>

#include <chcore/fd.h>
#include <chcore/process.h>

pid_t waitpid(pid_t pid, int *status, int options)
{
    struct process_end end;

    if (options & ~(WNOHANG | WUNTRACED))
        return (pid_t)posix_failure(-EINVAL);
    if (pid < -1)
        return (pid_t)posix_failure(-ECHILD);

    long result = process_wait(pid > 0 ? (uint32_t)pid : PROCESS_ANY_CHILD,
                               options & WNOHANG ? DEADLINE_NOW : DEADLINE_NEVER, &end);
    if (result == -ETIMEDOUT)
        return 0;
    if (result > 0 && status)
        *status = end.signal ? end.signal : end.status << 8;
    return (pid_t)posix_result(result);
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

    switch (signal) {
    case SIGSTOP:
    case SIGTSTP:
    case SIGTTIN:
    case SIGTTOU:
        return (int)posix_failure(-ENOTSUP);
    case SIGCHLD:
    case SIGCONT:
    case SIGURG:
    case SIGWINCH:
        signal = 0; /* their default action is none */
        break;
    default:
        break;
    }
    return (int)posix_result(process_kill_pid((uint32_t)pid, signal, 0, NULL));
}
