/* The older calls of System V, on top of sigaction and the mask. */
#include <signal.h>

static int change_one(int how, int number, sigset_t *old)
{
    sigset_t set = 0;

    return sigaddset(&set, number) < 0 ? -1 : sigprocmask(how, &set, old);
}

int sighold(int number)
{
    return change_one(SIG_BLOCK, number, NULL);
}

int sigrelse(int number)
{
    return change_one(SIG_UNBLOCK, number, NULL);
}

int sigignore(int number)
{
    return sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

_sig_func_ptr sigset(int number, _sig_func_ptr handler)
{
    struct sigaction action = {.sa_handler = handler};
    sigset_t before = 0;

    if (sigaction(number, handler == SIG_HOLD ? NULL : &action, &action) < 0 ||
        change_one(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, number, &before) < 0)
        return SIG_ERR;
    return sigismember(&before, number) ? SIG_HOLD : action.sa_handler;
}

int sigpause(int number)
{
    sigset_t mask = 0;

    sigprocmask(SIG_BLOCK, NULL, &mask);
    return sigdelset(&mask, number) < 0 ? -1 : sigsuspend(&mask);
}
