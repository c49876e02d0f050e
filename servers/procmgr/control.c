/* The calls that change a running process: kill and migrate. */
#include <signal.h>

#include "placer.h"
#include "reaper.h"
#include "report.h"
#include "signals.h"
#include "units.h"

static bool is_doomed(const struct process *process, const struct process *root, uint32_t flags)
{
    if (process->ended)
        return false;
    return flags & KILL_DESCENDANTS ? table_is_within(process, root) : process == root;
}

static bool catches_break(const struct process *root, uint32_t flags)
{
    for_each_process(process)
        if (process->catches_break && process->has_console && is_doomed(process, root, flags))
            return true;
    return false;
}

/* Gives whether the signal is dealt with, and so ends nobody. */
static bool offer_signal(const struct process *root, const struct procmgr_kill *request)
{
    int signal = request->signal;
    bool taken = signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH;

    for_each_process(process) {
        if (is_doomed(process, root, request->flags) && signal_is_taken(process, signal)) {
            signal_post(process, signal);
            taken = true;
        }
    }
    return taken;
}

static long kill_processes(const struct process *root, const struct procmgr_kill *request,
                           badge_t badge, struct refusal *why)
{
    const struct process *caller = table_caller(badge);

    if (request->signal < 0 || request->signal >= PROCMGR_SIGNALS ||
        request->flags & ~(uint32_t)(KILL_DESCENDANTS | KILL_FOR_BREAK | KILL_NO_RESTART |
                                     KILL_AWAIT_RESTART | KILL_CATCHABLE))
        return refuse(why, -EINVAL, "no such signal or option");
    if (root->pid == PROCMGR_PID)
        return refuse(why, -EPERM, "procmgr cannot be killed; use `poweroff`");
    if (!caller || !(caller->admin || table_is_within(root, caller)))
        return refuse(why, -EPERM, NOT_ADMIN);
    if (request->flags & KILL_FOR_BREAK && catches_break(root, request->flags))
        return refuse(why, -EBUSY, "it deals with Ctrl-C itself");
    if (request->signal == 0)
        return 0;
    if (request->flags & KILL_CATCHABLE && offer_signal(root, request))
        return request->flags & KILL_FOR_BREAK ? refuse(why, -EBUSY, "it catches Ctrl-C") : 0;

    const struct unit *awaited =
        root->ready && request->flags & KILL_AWAIT_RESTART ? root->unit : NULL;

    /* Nobody is collected until all are killed, so the tree keeps its shape meanwhile. */
    for_each_process(process) {
        if (!is_doomed(process, root, request->flags))
            continue;
        process->end.signal = request->signal;
        if (request->flags & KILL_NO_RESTART)
            process->fate = FATE_STOPPED;
        else if (process != caller)
            process->fate = FATE_KILLED;
        usys_cap_group_kill(process->group, SIGNAL_STATUS + request->signal);
    }
    reaper_collect();
    if (awaited)
        restart_await(awaited);
    return 0;
}

long procmgr_serve_kill(struct ipc_request *call, const struct procmgr_kill *request,
                        struct procmgr_verdict *verdict)
{
    lock_acquire(&table_lock);
    const struct process *root = table_resolve(&request->target, verdict);
    if (root)
        verdict->result = kill_processes(root, request, call->badge, &verdict->why);
    lock_release(&table_lock);
    return 0;
}

static void set_pinned(struct process *process, bool pinned)
{
    process->pinned = pinned;
    if (process->unit)
        process->unit->pinned = pinned;
}

static long migrate(struct process *process, const struct procmgr_migrate *request, badge_t badge,
                    struct procmgr_migrated *reply)
{
    struct refusal *why = &reply->verdict.why;
    struct process_info before = {0};
    uint32_t placement = request->placement;

    if (!placement_is_valid(placement) || request->pin > PIN_CLEAR)
        return refuse(why, -EINVAL, "no such placement");
    if (!table_caller_is_admin(badge))
        return refuse(why, -EPERM, NOT_ADMIN);
    if (usys_cap_group_info(process->group, &before) < 0 || before.state == PROCESS_DEAD)
        return refuse(why, -ESRCH, "no such process");
    if (request->pin == PIN_CLEAR) {
        set_pinned(process, false);
        return 0;
    }

    long result = placer_move(process, placement, &reply->cost);
    if (result == -ENOSPC && placement == PLACEMENT_KERNEL && placer_free_key())
        result = placer_move(process, placement, &reply->cost);
    if (result < 0)
        return refuse_placement(why, result, placement, process->group, process->program.file,
                                &process->obstacle);
    if (request->pin == PIN_SET)
        set_pinned(process, true);
    return result;
}

long procmgr_serve_migrate(struct ipc_request *call, const struct procmgr_migrate *request,
                           struct procmgr_migrated *reply)
{
    lock_acquire(&table_lock);
    struct process *process = table_resolve(&request->target, &reply->verdict);
    if (process)
        reply->verdict.result = migrate(process, request, call->badge, reply);
    lock_release(&table_lock);
    return 0;
}
