/*
 * Running handlers. A thread comes here by an upcall from wherever it was, or by itself as it stops
 * holding signals back.
 */
#include "handler/state.h"

#include <errno.h>
#include <ucontext.h>

#include <chcore/clock.h>

#include "base/local.h"
#include "handler/context.h"
#include "handler/numbers.h"
#include "signal/fault.h"
#include "thread/cancel.h"

#define BREAK_NS (500 * NS_PER_MS) /* the longest that SIGINT is awaited after a Ctrl-C */

static bool is_handler(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* With the lock, and signals held. Neither is so while the handler runs, and it may not return. */
static enum delivery run_handler(struct receiver *self, siginfo_t *info, ucontext_t *context)
{
    int number = info->si_signo;
    struct sigaction action = signals.actions[number];
    sigset_t own = action.sa_flags & SA_NODEFER ? 0 : SIGNAL_BIT(number);
    struct number_state numbers;

    context->uc_sigmask = self->mask;
    context->uc_stack = stack_describe((uintptr_t)context->uc_mcontext.gregs[REG_RSP]);
    mask_set(self, self->mask | action.sa_mask | own);
    if (action.sa_flags & SA_RESETHAND) {
        signals.actions[number] = (struct sigaction){.sa_handler = SIG_DFL};
        procmgr_tell_actions(0);
    }
    lock_release(&signals.lock);
    upcall_words()->is_held = false;
    numbers_set_aside(&numbers);
    stack_run_handler(&action, info, context);
    numbers_put_back(&numbers);
    signals_enter();
    mask_set(self, context->uc_sigmask);
    return action.sa_flags & SA_RESTART ? DELIVERED_RESTARTING : DELIVERED_INTERRUPTING;
}

static enum delivery deliver_in(ucontext_t *context)
{
    struct receiver *self = receiver_self();
    enum delivery outcome = DELIVERED_NOTHING;
    int saved_errno = errno;
    siginfo_t info;

    signals_enter();
    for (;;) {
        upcall_words()->is_due = false;
        if (!pending_take(self, ~self->mask, &info))
            break;
        if (is_handler(&signals.actions[info.si_signo])) {
            enum delivery this_one = run_handler(self, &info, context);
            outcome = this_one > outcome ? this_one : outcome;
        } else if (signals.actions[info.si_signo].sa_handler == SIG_DFL) {
            take_default_action(info.si_signo);
        }
    }
    lock_release(&signals.lock);
    if (thread_local_state()->cancel_is_asynchronous)
        cancellation_point();
    errno = saved_errno;
    return outcome;
}

/* The context is that of this function's caller, which goes on whatever a handler makes of it. */
enum delivery signals_deliver(void)
{
    uintptr_t *frame = __builtin_frame_address(0);
    ucontext_t context = {.uc_mcontext.gregs = {[REG_RIP] = (greg_t)__builtin_return_address(0),
                                                [REG_RBP] = (greg_t)frame[0],
                                                [REG_RSP] = (greg_t)(frame + 2)}};

    return deliver_in(&context);
}

void signals_catch_up(void)
{
    do {
        signals_hold();
        signals_deliver();
        upcall_words()->is_held = false;
    } while (upcall_words()->is_due);
}

/* It takes no lock, so a fault that nothing handles is reported whatever the thread was doing. */
static bool can_handle(const struct upcall_frame *frame, int number)
{
    const struct receiver *self = receiver_self();
    const struct sigaction *action = &signals.actions[number];
    bool has_overflowed = stack_is_spare((uintptr_t)frame) && !stack_is_spare(frame->registers.rsp);

    return is_handler(action) && !(self->mask & SIGNAL_BIT(number)) &&
           (!has_overflowed || (action->sa_flags & SA_ONSTACK && self->alternate.ss_size));
}

static void handle_fault(struct upcall_frame *frame, ucontext_t *context)
{
    enum file_fault cause =
        mappings_examine_fault ? mappings_examine_fault(frame) : FILE_FAULT_NONE;
    siginfo_t info = describe_fault(frame);
    int saved_errno = errno;

    if (cause == FILE_FAULT_CURED)
        return;
    if (cause == FILE_FAULT_BEYOND_END)
        info = (siginfo_t){.si_signo = SIGBUS, .si_code = BUS_ADRERR, .si_addr = info.si_addr};
    if (!can_handle(frame, info.si_signo))
        decline_fault(frame, info.si_signo);
    signals_enter();
    if (is_handler(&signals.actions[info.si_signo]))
        run_handler(receiver_self(), &info, context);
    lock_release(&signals.lock);
    errno = saved_errno;
}

static void handle_upcall(struct upcall_frame *frame)
{
    ucontext_t context;

    context_from_frame(&context, frame);
    if (frame->is_fault)
        handle_fault(frame, &context);
    else
        deliver_in(&context);
    context_to_frame(&context, frame);
    usys_upcall_return(frame);
}

void signals_upcall(struct upcall_frame *frame)
{
    stack_run_upcall(handle_upcall, frame);
    __builtin_trap();
}

void signals_abort(void)
{
    siginfo_t info = {.si_signo = SIGABRT, .si_pid = (pid_t)process_page()->pid};
    ucontext_t context = {.uc_mcontext.gregs = {
                              [REG_RIP] = (greg_t)__builtin_return_address(0),
                              [REG_RSP] = (greg_t)__builtin_frame_address(0),
                          }};

    if (!is_handler(&signals.actions[SIGABRT]))
        return;
    signals_enter();
    if (is_handler(&signals.actions[SIGABRT]))
        run_handler(receiver_self(), &info, &context);
}

/*
 * The kernel ends the read at once, and the shell sends SIGINT a little later. The read waits for
 * that, so that the handler has run by the time it returns.
 */
bool signals_outlast_break(void)
{
    struct sigaction action = signals.actions[SIGINT];

    if (upcall_words()->is_due)
        return false;
    if (action.sa_handler == SIG_IGN || receiver_self()->mask & SIGNAL_BIT(SIGINT))
        return true;
    return is_handler(&action) && usys_sleep(deadline_after(BREAK_NS)) == 0 &&
           action.sa_flags & SA_RESTART;
}
