#include "groups.h"

static uint32_t foreground;

void groups_join(struct process *child, const struct process *parent)
{
    bool is_ours = parent->pid == PROCMGR_PID;

    child->session = is_ours ? child->pid : parent->session;
    child->process_group =
        is_ours || parent->job.rank == RANK_CONSOLE ? child->pid : parent->process_group;
}

uint32_t groups_foreground(void)
{
    for_each_process(process)
        if (!process->ended && process->has_console && process->process_group == foreground)
            return foreground;
    return 0;
}

/* One that has ended stays in its group until it is waited for, as the first of a pipeline may. */
static const struct process *member_of(uint32_t group)
{
    for_each_process(process)
        if (process->process_group == group)
            return process;
    return NULL;
}

bool group_is_in_session(uint32_t group, uint32_t session)
{
    const struct process *member = member_of(group);

    return member && member->session == session;
}

long procmgr_serve_family(struct ipc_request *call __unused, const struct procmgr_cursor *request,
                          struct procmgr_family *family)
{
    lock_acquire(&table_lock);
    const struct process *process = table_find(request->pid);
    if (process)
        *family =
            (struct procmgr_family){process->parent, process->process_group, process->session};
    lock_release(&table_lock);
    return process ? 0 : -ESRCH;
}

static long set_group(const struct process *caller, const struct procmgr_regroup *request)
{
    struct process *process = table_find(request->pid);
    uint32_t group = request->process_group ? request->process_group : request->pid;

    if (!caller || !process || (process != caller && process->parent != caller->pid))
        return -ESRCH;
    if (process->session == process->pid || process->session != caller->session ||
        (group != process->pid && !group_is_in_session(group, caller->session)))
        return -EPERM;
    if (process != caller && !process->is_copy)
        return -EACCES;
    process->process_group = group;
    table_changed();
    return 0;
}

long procmgr_serve_set_group(struct ipc_request *call, const struct procmgr_regroup *request,
                             struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    long result = set_group(table_caller(call->badge), request);
    lock_release(&table_lock);
    return result;
}

long procmgr_serve_new_session(struct ipc_request *call, const struct ipc_none *request __unused,
                               struct ipc_none *reply __unused)
{
    long result = -EPERM;

    lock_acquire(&table_lock);
    struct process *caller = table_caller(call->badge);
    if (caller && !member_of(caller->pid)) {
        result = caller->session = caller->process_group = caller->pid;
        table_changed();
    }
    lock_release(&table_lock);
    return result;
}

static long use_console(const struct process *caller, uint32_t group)
{
    if (!caller || !caller->has_console)
        return -ENOTTY;
    if (group && !group_is_in_session(group, caller->session))
        return -EPERM;
    if (group)
        foreground = group;
    return groups_foreground() ? foreground : caller->process_group;
}

long procmgr_serve_foreground(struct ipc_request *call, const struct procmgr_regroup *request,
                              struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    long result = use_console(table_caller(call->badge), request->process_group);
    lock_release(&table_lock);
    return result;
}
