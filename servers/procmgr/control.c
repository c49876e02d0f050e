/* The calls that change a running process: kill and migrate. */
#include <signal.h>

#include "groups.h"
#include "placer.h"
#include "reaper.h"
#include "report.h"
#include "signals.h"
#include "units.h"

static bool is_doomed(const struct process *process, const struct process *root, uint32_t flags)
{
    /* A shell with job control has said which of its groups a Ctrl-C is for. */
    uint32_t group = flags & KILL_FOR_BREAK && flags & KILL_CATCHABLE ? groups_foreground() : 0;

    if (process->ended || (group && process->process_group != group))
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

/* A shell that is waiting for a program which takes the signal must outlive it too. */
static bool is_spared(const struct process *process, const struct procmgr_kill *request)
{
    if (signal_is_taken(process, request->signal))
        return false;
    for_each_process(other)
        if (is_doomed(other, process, request->flags) && signal_is_taken(other, request->signal))
            return true;
    return false;
}

/* The child of a fork is the same program as its parent, and so no stranger to it. */
static bool may_signal(const struct process *sender, const struct process *process)
{
    return process->pid != PROCMGR_PID && sender &&
           (sender->admin || table_is_within(process, sender) ||
            (sender->is_copy && sender->parent == process->pid));
}

/* Nobody is collected until all have had the signal, so the tree keeps its shape meanwhile. */
static long strike(const struct process *root, const struct procmgr_kill *request,
                   const struct process *sender)
{
    struct procmgr_signal signal = {request->signal, SI_USER, sender->pid, 0, 0};
    long result = 0;

    for_each_process(process) {
        if (!is_doomed(process, root, request->flags))
            continue;
        if (request->flags & KILL_NO_RESTART)
            process->fate = FATE_STOPPED;
        if (!(request->flags & KILL_CATCHABLE))
            signal_end(process, request->signal, sender);
        else if (!is_spared(process, request))
            result = signal_send(process, signal, sender);
    }
    return result;
}

static long kill_processes(const struct process *root, const struct procmgr_kill *request,
                           badge_t badge, struct refusal *why)
{
    const struct process *caller = table_caller(badge);

    if (request->signal < 0 || request->signal >= NSIG ||
        request->flags & ~(uint32_t)(KILL_DESCENDANTS | KILL_FOR_BREAK | KILL_NO_RESTART |
                                     KILL_AWAIT_RESTART | KILL_CATCHABLE))
        return refuse(why, -EINVAL, "no such signal or option");
    if (root->pid == PROCMGR_PID)
        return refuse(why, -EPERM, "procmgr cannot be killed; use `poweroff`");
    if (!may_signal(caller, root))
        return refuse(why, -EPERM, NOT_ADMIN);
    if (request->flags & KILL_FOR_BREAK && catches_break(root, request->flags))
        return refuse(why, -EBUSY, "it deals with Ctrl-C itself");
    if (request->signal == 0)
        return 0;

    const struct unit *awaited =
        root->ready && request->flags & KILL_AWAIT_RESTART ? root->unit : NULL;
    bool goes_on = request->flags & KILL_CATCHABLE &&
                   (!is_doomed(root, root, request->flags) ||
                    signal_is_taken(root, request->signal) || is_spared(root, request));

    long result = strike(root, request, caller);
    reaper_collect();
    if (result < 0)
        return refuse(why, result, "too many signals are queued for it");
    if (goes_on)
        return request->flags & KILL_FOR_BREAK ? refuse(why, -EBUSY, "it catches Ctrl-C") : 0;
    if (awaited)
        restart_await(awaited);
    return 0;
}

long procmgr_serve_kill(struct ipc_request *call, const struct procmgr_kill *request,
                        struct procmgr_verdict *verdict)
{
    lock_acquire(&table_lock);
    const struct process *root = table_resolve(&request->target, verdict);
    uint32_t pid = root ? root->pid : 0;
    if (root)
        verdict->result = kill_processes(root, request, call->badge, &verdict->why);
    bool has_ended = pid && !table_find_live(pid);
    lock_release(&table_lock);
    if (has_ended)
        reaper_await_release(pid);
    return 0;
}

/* An ended child that has not been waited for still counts, though nothing reaches it. */
static bool is_addressed(const struct process *process, int32_t pid, const struct process *sender)
{
    if (pid > 0)
        return process->pid == (uint32_t)pid;
    if (pid == -1)
        return process != sender && process->pid != PROCMGR_PID && !process->ended;
    return process->process_group == (pid ? -(uint32_t)pid : sender->process_group);
}

/* It succeeds if any of those whom it names gets the signal. */
static long send_to_all(const struct procmgr_sending *request, const struct process *sender)
{
    struct procmgr_signal signal = {request->number, request->code, sender->pid, 0, request->value};
    long best = -ESRCH;

    for_each_process(process) {
        if (!is_addressed(process, request->pid, sender))
            continue;
        long result = may_signal(sender, process) ? 0 : -EPERM;
        if (result == 0 && signal.number && !process->ended)
            result = signal_send(process, signal, sender);
        best = best == 0 ? 0 : result;
    }
    return best;
}

long procmgr_serve_send_signal(struct ipc_request *call, const struct procmgr_sending *request,
                               struct ipc_none *reply __unused)
{
    if ((request->number && !is_signal(request->number)) ||
        (request->code != SI_USER && request->code != SI_QUEUE))
        return -EINVAL;
    lock_acquire(&table_lock);
    const struct process *sender = table_caller(call->badge);
    long result = sender ? send_to_all(request, sender) : -ESRCH;
    if (request->number)
        reaper_collect();
    lock_release(&table_lock);
    return result;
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
