/*
 * The way from procmgr. It takes a signal's action itself, unless that signal has been routed here:
 * because it has had a handler, or has been blocked. Routing is for good, so most changes of a mask
 * need no call. A thread of ours waits in procmgr for the routed signals, and hands them on.
 */
#include "handler/state.h"

#include <chcore/clock.h>
#include <chcore/thread.h>

#include "ipc/procmgr.h"
#include "signal/fatal.h"

#define FULL_QUEUE_NS (4 * NS_PER_MS) /* between two looks at whether it has room again */

/* These are under the signals' lock. */
static struct procmgr_signals told;
static bool is_listening;

static struct procmgr_signal_wait what_fits(void)
{
    if (pending_has_room())
        return (struct procmgr_signal_wait){SIGNALS_ALL, DEADLINE_NEVER};
    return (struct procmgr_signal_wait){~SIGNALS_QUEUED, deadline_after(FULL_QUEUE_NS)};
}

/* Taken under the lock, so that no signal is on its way between procmgr and the queue. */
static bool collect_one(void)
{
    struct procmgr_signal_wait request = what_fits();
    struct procmgr_signal got;

    if (PROCMGR_CALL(take_signal, &request, &got, NULL) < 0)
        return false;
    pending_add(NULL, &(siginfo_t){.si_signo = got.number,
                                   .si_code = got.code,
                                   .si_pid = (pid_t)got.pid,
                                   .si_status = got.status,
                                   .si_value.sival_ptr = (void *)got.value});
    return true;
}

void signals_collect(void)
{
    uint32_t was_held = signals_enter();

    /* A bound, or a flood from outside would keep the lock from the threads that want it. */
    for (int count = 0; told.routed && count < 2 * NSIG && collect_one(); count++)
        continue;
    if (!signals.threads)
        upcall_words()->is_due = true;
    signals_leave(was_held);
}

static _Noreturn void listen_to_procmgr(void)
{
    thread_pointer_set_up(); /* it may have to run handlers: see pending_for */
    for (long result = 0; result == 0 || result == -ETIMEDOUT;) {
        signals_collect();
        struct procmgr_signal_wait request = what_fits();
        result = PROCMGR_CALL(await_signal, &request, NULL, NULL);
    }
    usys_thread_exit();
    __builtin_trap();
}

static long start_listening(void)
{
    long thread = is_listening ? 0 : usys_thread_create((uintptr_t)listen_to_procmgr, 0);

    if (thread < 0)
        return thread;
    if (!is_listening)
        usys_cap_close((cap_t)thread);
    is_listening = true;
    return 0;
}

static struct procmgr_signals describe_actions(sigset_t routed)
{
    struct procmgr_signals now = {.routed = routed,
                                  .child_flags = (uint32_t)signals.actions[SIGCHLD].sa_flags &
                                                 (SA_NOCLDSTOP | SA_NOCLDWAIT)};

    for (int number = 1; number < NSIG; number++) {
        const struct sigaction *action = &signals.actions[number];
        if (action->sa_handler == SIG_IGN) {
            now.ignored |= SIGNAL_BIT(number);
        } else if (action->sa_handler != SIG_DFL) {
            now.handled |= SIGNAL_BIT(number);
            now.routed |= SIGNAL_BIT(number) | action->sa_mask;
        }
    }
    return now;
}

long procmgr_tell_actions(sigset_t more)
{
    struct procmgr_signals now = describe_actions(told.routed | more);

    if (now.handled == told.handled && now.ignored == told.ignored && now.routed == told.routed &&
        now.child_flags == told.child_flags)
        return 0;
    long result = now.routed ? start_listening() : 0;
    if (result == 0)
        result = PROCMGR_CALL(set_signals, &now, NULL, NULL);
    if (result == 0)
        told = now;
    return result;
}

long listener_restart(void)
{
    is_listening = false;
    return told.routed ? start_listening() : 0;
}

long procmgr_route(sigset_t set)
{
    return set & ~told.routed ? procmgr_tell_actions(set) : 0;
}

void take_default_action(int number)
{
    struct procmgr_status request = {number};

    if (SIGNAL_BIT(number) & SIGNALS_STOPPING)
        (void)PROCMGR_CALL(stop, &request, NULL, NULL);
    else if (!(SIGNAL_BIT(number) & SIGNALS_HARMLESS))
        die_of(number);
}

void listener_inherit(struct receiver *self)
{
    struct procmgr_legacy legacy = {0};
    uint32_t was_held = signals_enter();

    (void)PROCMGR_CALL(signal_legacy, NULL, &legacy, NULL);
    for (int number = 1; number < NSIG; number++)
        if (legacy.ignored & SIGNAL_BIT(number))
            signals.actions[number].sa_handler = SIG_IGN;
    told.ignored = legacy.ignored;
    if (mask_set(self, legacy.blocked) < 0)
        libc_fatal("cannot start: no thread could be made to receive the blocked signals");
    signals_leave(was_held);
}

/* The listener must not keep the process alive. */
void signals_stop_listening(void)
{
    struct procmgr_signals last = {.is_closing = true};
    uint32_t was_held = signals_enter();

    if (is_listening)
        (void)PROCMGR_CALL(set_signals, &last, NULL, NULL);
    signals_leave(was_held);
}
