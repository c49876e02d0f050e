/* Sending signals, which procmgr routes. */
#include <unistd.h>

#include <chcore/posix.h>

#include "ipc/procmgr.h"
#include "signal/hooks.h"

static int send_signal(pid_t pid, int number, int code, union sigval value)
{
    struct procmgr_sending request = {pid, number, code, (uintptr_t)value.sival_ptr};
    long result = PROCMGR_CALL(send_signal, &request, NULL, NULL);

    /* A child that is stopped or continued sends SIGCHLD, which must not merge with the next. */
    if (signals_collect && (pid <= 0 || (uint32_t)pid == process_page()->pid || number == SIGSTOP ||
                            number == SIGCONT))
        signals_collect();
    return (int)posix_result(result);
}

int kill(pid_t pid, int number)
{
    return send_signal(pid, number, SI_USER, (union sigval){.sival_ptr = NULL});
}

int killpg(pid_t group, int number)
{
    return group < 0 || group == 1 ? (int)posix_failure(-EINVAL) : kill(-group, number);
}

int sigqueue(pid_t pid, int number, union sigval value)
{
    return pid <= 0 ? (int)posix_failure(-ESRCH) : send_signal(pid, number, SI_QUEUE, value);
}

/* Without handlers and masks, all threads are alike. */
int raise(int number)
{
    return signals_raise ? signals_raise(number) : kill((pid_t)process_page()->pid, number);
}
