/* Choosing what a signal does. */
#include "handler/state.h"

#include <chcore/posix.h>

#define KNOWN_FLAGS \
    (SA_NOCLDSTOP | SA_SIGINFO | SA_ONSTACK | SA_NOCLDWAIT | SA_RESTART | SA_RESETHAND | SA_NODEFER)

static sigset_t interrupting; /* see siginterrupt */

static bool is_ignored(int number)
{
    _sig_func_ptr handler = signals.actions[number].sa_handler;

    return handler == SIG_IGN || (handler == SIG_DFL && SIGNAL_BIT(number) & SIGNALS_HARMLESS);
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction wanted = action ? *action : (struct sigaction){0};
    long result = 0;

    if (!is_signal(number) || (action && !(SIGNAL_BIT(number) & SIGNALS_CATCHABLE)))
        return (int)posix_failure(-EINVAL);
    wanted.sa_flags &= KNOWN_FLAGS; /* as on Linux, where programs get away with not setting them */
    wanted.sa_mask &= SIGNALS_CATCHABLE;
    if (wanted.sa_handler == SIG_IGN)
        signals_collect(); /* one that is on its way must be dropped too */

    uint32_t was_held = signals_enter();
    struct sigaction before = signals.actions[number];
    if (action) {
        signals.actions[number] = wanted;
        result = procmgr_tell_actions(0);
        if (result < 0)
            signals.actions[number] = before;
        else if (is_ignored(number))
            pending_drop(SIGNAL_BIT(number));
    }
    signals_leave(was_held);
    if (old)
        *old = before;
    return (int)posix_result(result);
}

/* Not deferred, so that the handler may leave by longjmp, as ISO C programs do. */
_sig_func_ptr signal(int number, _sig_func_ptr handler)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_NODEFER};

    if (is_signal(number) && !(interrupting & SIGNAL_BIT(number)))
        action.sa_flags |= SA_RESTART;
    return sigaction(number, &action, &action) < 0 ? SIG_ERR : action.sa_handler;
}

int siginterrupt(int number, int interrupts)
{
    struct sigaction action = {0};

    if (sigaction(number, NULL, &action) < 0)
        return -1;
    if (interrupts)
        __atomic_fetch_or(&interrupting, SIGNAL_BIT(number), __ATOMIC_RELAXED);
    else
        __atomic_fetch_and(&interrupting, ~SIGNAL_BIT(number), __ATOMIC_RELAXED);
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return sigaction(number, &action, NULL);
}
