/* Sets of signals. */
#include <chcore/posix.h>
#include <chcore/proto/signal.h>

int sigemptyset(sigset_t *set)
{
    *set = 0;
    return 0;
}

int sigfillset(sigset_t *set)
{
    *set = SIGNALS_ALL;
    return 0;
}

int sigaddset(sigset_t *set, int number)
{
    if (!is_signal(number))
        return (int)posix_failure(-EINVAL);
    *set |= SIGNAL_BIT(number);
    return 0;
}

int sigdelset(sigset_t *set, int number)
{
    if (!is_signal(number))
        return (int)posix_failure(-EINVAL);
    *set &= ~SIGNAL_BIT(number);
    return 0;
}

int sigismember(const sigset_t *set, int number)
{
    return is_signal(number) ? (int)(*set >> number & 1) : (int)posix_failure(-EINVAL);
}

int sigisemptyset(const sigset_t *set)
{
    return !(*set & SIGNALS_ALL);
}
