#include "signals.h"

#include <signal.h>

bool signal_is_taken(const struct process *process, int signal)
{
    return signal != SIGKILL && (process->signals.caught | process->signals.ignored) >> signal & 1;
}

void signal_post(struct process *process, int signal)
{
    process->pending_signals |= process->signals.caught & 1U << signal;
    table_changed();
}

long procmgr_serve_set_signals(struct ipc_request *call, const struct procmgr_signals *request,
                               struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    struct process *caller = table_caller(call->badge);
    if (caller)
        caller->signals = *request;
    if (request->closing)
        table_changed();
    lock_release(&table_lock);
    return 0;
}

long procmgr_serve_await_signal(struct ipc_request *call, const struct ipc_none *request __unused,
                                struct ipc_none *reply __unused)
{
    long result = 0;

    lock_acquire(&table_lock);
    while (result == 0) {
        struct process *caller = table_caller(call->badge);
        if (!caller || caller->signals.closing) {
            result = -ECANCELED;
        } else if (caller->pending_signals) {
            result = __builtin_ctz(caller->pending_signals);
            caller->pending_signals &= caller->pending_signals - 1;
        } else {
            result = table_wait(DEADLINE_NEVER);
        }
    }
    lock_release(&table_lock);
    return result;
}

long procmgr_serve_catch_break(struct ipc_request *call, const struct ipc_none *request __unused,
                               struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    struct process *caller = table_caller(call->badge);
    if (caller)
        caller->catches_break = true;
    lock_release(&table_lock);
    return 0;
}
