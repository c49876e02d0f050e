/* Taking a signal's action, on the calling thread. */
#include <stdlib.h>
#include <string.h>

#include <chcore/posix.h>
#include <chcore/proto/procmgr.h>

#include "signal/fatal.h"
#include "signal/state.h"

struct signal_state signals;

static bool is_ignored_by_default(int number)
{
    return number == SIGCHLD || number == SIGCONT || number == SIGURG || number == SIGWINCH;
}

static _Noreturn void die_of(int number)
{
    usys_cap_group_kill(CAP_SELF, PROCMGR_STATUS_RAISED + number);
    __builtin_trap();
}

static void run_handler(int number, const struct sigaction *action)
{
    sigset_t own = action->sa_flags & SA_NODEFER ? 0 : signal_bit(number);
    sigset_t added = (action->sa_mask | own) & ~signals.blocked & ~signal_bit(SIGKILL);

    signals.blocked |= added;
    if (action->sa_flags & SA_RESETHAND)
        signals.actions[number] = (struct sigaction){.sa_handler = SIG_DFL};
    lock_release(&signals.lock);
    action->sa_handler(number);
    lock_acquire(&signals.lock);
    signals.blocked &= ~added;
}

void signals_deliver_pending(void)
{
    lock_acquire(&signals.lock);
    while (signals.pending & ~signals.blocked) {
        int number = __builtin_ctzl(signals.pending & ~signals.blocked);
        struct sigaction action = signals.actions[number];

        signals.pending &= ~signal_bit(number);
        if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
            run_handler(number, &action);
        else if (action.sa_handler == SIG_DFL && !is_ignored_by_default(number))
            die_of(number);
    }
    lock_release(&signals.lock);
}

int raise(int number)
{
    if (number < 0 || number >= NSIG)
        return (int)posix_failure(-EINVAL);
    if (number == 0)
        return 0;
    lock_acquire(&signals.lock);
    signals.pending |= signal_bit(number);
    lock_release(&signals.lock);
    signals_deliver_pending();
    return 0;
}

bool signal_restarts_reads(void)
{
    lock_acquire(&signals.lock);
    struct sigaction action = signals.actions[SIGINT];
    lock_release(&signals.lock);
    return action.sa_handler == SIG_IGN ||
           (action.sa_handler != SIG_DFL && action.sa_flags & SA_RESTART);
}

void abort(void)
{
    (void)raise(SIGABRT);
    die_of(SIGABRT);
}

void libc_fatal(const char *reason)
{
    usys_log(reason, strlen(reason));
    abort();
}
