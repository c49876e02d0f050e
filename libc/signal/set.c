/* The functions behind the macros of <signal.h>, for configure scripts and function pointers. */
#include <errno.h>

#include "signal/state.h"

static bool is_signal(int number)
{
    if (number > 0 && number < NSIG)
        return true;
    errno = EINVAL;
    return false;
}

int(sigemptyset)(sigset_t *set)
{
    return sigemptyset(set);
}

int(sigfillset)(sigset_t *set)
{
    return sigfillset(set);
}

int(sigaddset)(sigset_t *set, int number)
{
    return is_signal(number) ? sigaddset(set, number) : -1;
}

int(sigdelset)(sigset_t *set, int number)
{
    return is_signal(number) ? sigdelset(set, number) : -1;
}

int(sigismember)(const sigset_t *set, int number)
{
    return is_signal(number) ? sigismember(set, number) : -1;
}
