#include "authority.h"

#include "report.h"

void authority_set(struct process *process, bool admin, bool has_console)
{
    process->admin = admin;
    process->has_console = has_console;
    usys_cap_group_permit(process->group, RIGHT_CALL | (admin ? RIGHT_AUDIT : 0) |
                                              (has_console ? RIGHT_CONSOLE : 0));
}

static bool has_authority_from(const struct process *process, const struct process *source)
{
    while (process && !process->unit && process != source)
        process = table_find_live(process->parent);
    return process == source && !source->unit;
}

void authority_renounce(struct process *process)
{
    if (!process->admin)
        return;
    for_each_process(heir)
        if (!heir->ended && heir->admin && has_authority_from(heir, process))
            authority_set(heir, false, heir->has_console);
}

void authority_enter_domain(struct process *process)
{
    if (!process->is_rewritten || !process->admin)
        return;
    authority_renounce(process);
    log_line("%s (pid %u) runs rewritten code, so it is no longer an admin; `chcore rewrite` "
             "avoids that",
             process->name, (unsigned)process->pid);
}

void authority_orphan(struct process *process)
{
    if (!process->has_console)
        return;
    for_each_process(heir)
        if (!heir->ended && heir->has_console && table_is_within(heir, process))
            authority_set(heir, heir->admin, false);
}

long procmgr_serve_renounce(struct ipc_request *call, const struct ipc_none *request __unused,
                            struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    struct process *caller = table_caller(call->badge);
    if (caller)
        authority_renounce(caller);
    lock_release(&table_lock);
    return 0;
}
