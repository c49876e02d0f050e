/*
 * Choosing what a signal does. The kernel has no signals: procmgr ends a process at once unless it
 * has been told that the signal is ignored or caught, and a thread of ours fetches the caught ones.
 */
#include <chcore/posix.h>
#include <chcore/thread.h>

#include "ipc/procmgr.h"
#include "signal/state.h"

#define KNOWN_FLAGS (SA_NOCLDSTOP | SA_RESTART | SA_RESETHAND | SA_NODEFER)
#define UNSTOPPABLE (signal_bit(SIGKILL) | signal_bit(SIGSTOP))

static struct procmgr_signals told;
static bool listening;

static _Noreturn void listen_for_signals(void)
{
    long number = 0;

    thread_pointer_set_up();
    while ((number = PROCMGR_CALL(await_signal, NULL, NULL, NULL)) > 0)
        (void)raise((int)number);
    usys_thread_exit();
    __builtin_trap();
}

/* With the lock held. */
static long tell_procmgr(void)
{
    struct procmgr_signals now = {.caught = (uint32_t)signals.blocked};

    for (int number = 1; number < NSIG; number++) {
        if (signals.actions[number].sa_handler == SIG_IGN)
            now.ignored |= signal_bit(number);
        else if (signals.actions[number].sa_handler != SIG_DFL)
            now.caught |= signal_bit(number);
    }
    if (now.caught == told.caught && now.ignored == told.ignored)
        return 0;
    if (now.caught && !listening) {
        cap_t thread = (cap_t)usys_thread_create((uintptr_t)listen_for_signals, 0);
        if (thread < 0)
            return thread;
        usys_cap_close(thread);
        listening = true;
    }
    long result = PROCMGR_CALL(set_signals, &now, NULL, NULL);
    if (result == 0)
        told = now;
    return result;
}

/* The listener must not keep the process alive. */
void signals_stop_listening(void)
{
    struct procmgr_signals last = {.closing = true};

    if (listening)
        (void)PROCMGR_CALL(set_signals, &last, NULL, NULL);
}

int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    long result = 0;

    if (number <= 0 || number >= NSIG ||
        (action && (signal_bit(number) & UNSTOPPABLE || action->sa_flags & ~KNOWN_FLAGS)))
        return (int)posix_failure(-EINVAL);

    lock_acquire(&signals.lock);
    struct sigaction before = signals.actions[number];
    if (action) {
        signals.actions[number] = *action;
        result = tell_procmgr();
        if (result < 0)
            signals.actions[number] = before;
        else if (action->sa_handler == SIG_IGN)
            signals.pending &= ~signal_bit(number);
    }
    lock_release(&signals.lock);
    if (old)
        *old = before;
    return (int)posix_result(result);
}

/* Not deferred, so that the handler may leave by longjmp, as ISO C programs do. */
_sig_func_ptr signal(int number, _sig_func_ptr handler)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | SA_NODEFER};

    return sigaction(number, &action, &action) < 0 ? SIG_ERR : action.sa_handler;
}

int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    long result = 0;

    if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
        return (int)posix_failure(-EINVAL);

    lock_acquire(&signals.lock);
    sigset_t before = signals.blocked;
    if (set) {
        sigset_t after = how == SIG_SETMASK ? *set : before | *set;
        signals.blocked = (how == SIG_UNBLOCK ? before & ~*set : after) & ~UNSTOPPABLE;
        result = tell_procmgr();
        if (result < 0)
            signals.blocked = before;
    }
    lock_release(&signals.lock);
    if (old)
        *old = before;
    signals_deliver_pending();
    return (int)posix_result(result);
}

int sigpending(sigset_t *set)
{
    lock_acquire(&signals.lock);
    *set = signals.pending;
    lock_release(&signals.lock);
    return 0;
}
