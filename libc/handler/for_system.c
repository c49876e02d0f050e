/* What system() does about signals, in a program that has actions or masks of its own. */
#include "handler/state.h"

const char system_hooks;

sigset_t signals_ignore_interrupts(bool ignores)
{
    static const int numbers[] = {SIGINT, SIGQUIT};
    static struct sigaction saved[2];
    sigset_t ignored_before = 0;

    for (size_t i = 0; i < sizeof(numbers) / sizeof(*numbers); i++) {
        if (ignores)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = SIG_IGN}, &saved[i]);
        else
            sigaction(numbers[i], &saved[i], NULL);
        if (saved[i].sa_handler == SIG_IGN)
            ignored_before |= SIGNAL_BIT(numbers[i]);
    }
    return ignored_before;
}

/* Blocking a signal costs a thread, and this one can do nothing without a handler. */
void signals_block_children(void)
{
    struct sigaction action = {0};

    sigaction(SIGCHLD, NULL, &action);
    if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
        pthread_sigmask(SIG_BLOCK, &(sigset_t){SIGNAL_BIT(SIGCHLD)}, NULL);
}

void signals_restore_mask(sigset_t mask)
{
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}
