/* Lets a parent keep its files open until its child has taken them from their servers. */
#include "exec.h"

/* After an exec the old program needs only a moment to close its files and end. */
#define PREDECESSOR_NS (5 * NS_PER_SECOND)

long procmgr_serve_inherited(struct ipc_request *call, const struct ipc_none *request __unused,
                             struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    struct process *caller = table_caller(call->badge);
    if (caller)
        caller->has_inherited = true;
    table_changed();

    deadline_t deadline = deadline_after(PREDECESSOR_NS);
    while ((caller = table_caller(call->badge)) && caller->predecessor) {
        exec_collect(caller, clock_now() >= deadline);
        if (caller->predecessor && table_wait(deadline) == -ECANCELED)
            break;
    }
    lock_release(&table_lock);
    return 0;
}

long procmgr_serve_await_inherited(struct ipc_request *call __unused,
                                   const struct procmgr_wait *request,
                                   struct ipc_none *reply __unused)
{
    const struct process *child = NULL;
    long result = 0;

    lock_acquire(&table_lock);
    while (result == 0 && (child = table_find_live(request->pid)) && !child->has_inherited)
        result = table_wait(request->deadline);
    lock_release(&table_lock);
    return result;
}
