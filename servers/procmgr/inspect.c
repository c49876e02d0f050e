/* The calls that only look: finding a process, listing them, and listing their connections. */
#include <string.h>

#include "units.h"

long procmgr_serve_find(struct ipc_request *call __unused, const struct procmgr_target *target,
                        struct procmgr_verdict *verdict)
{
    lock_acquire(&table_lock);
    const struct process *process = table_resolve(target, verdict);
    if (process)
        verdict->result = process->pid;
    lock_release(&table_lock);
    return 0;
}

static const struct process *live_after(uint32_t pid)
{
    const struct process *next = NULL;

    for_each_process(process)
        if (!process->ended && process->pid > pid && (!next || process->pid < next->pid))
            next = process;
    return next;
}

static long describe_next(uint32_t after, struct process_entry *entry)
{
    for (const struct process *p = live_after(after); p; p = live_after(p->pid)) {
        if (usys_cap_group_info(p->group, &entry->info) < 0 || entry->info.state == PROCESS_DEAD)
            continue;
        entry->parent = p->parent;
        entry->restarts = p->unit ? p->unit->starts - 1 : 0;
        entry->migrations = p->migrations;
        entry->pinned = p->pinned;
        entry->admin = p->admin;
        strlcpy(entry->service, p->service, sizeof(entry->service));
        return p->pid;
    }
    return -ESRCH;
}

long procmgr_serve_next(struct ipc_request *call __unused, const struct procmgr_cursor *request,
                        struct process_entry *entry)
{
    lock_acquire(&table_lock);
    long result = describe_next(request->pid, entry);
    lock_release(&table_lock);
    return result;
}

long procmgr_serve_gate(struct ipc_request *call, const struct procmgr_cursor *request,
                        struct ipc_none *reply __unused)
{
    if (call->out_capacity < sizeof(struct gate_pages))
        return -EMSGSIZE;
    call->out_length = sizeof(struct gate_pages);
    lock_acquire(&table_lock);
    const struct process *process = table_find_live(request->pid);
    long result =
        process ? usys_cap_group_gate(process->group, request->from, call->payload) : -ESRCH;
    lock_release(&table_lock);
    return result;
}

long procmgr_serve_connection(struct ipc_request *call __unused,
                              const struct procmgr_cursor *request, struct connection_info *info)
{
    lock_acquire(&table_lock);
    const struct process *process = table_find_live(request->pid);
    long result = process ? usys_cap_group_connection(process->group, request->from, info) : -ESRCH;
    lock_release(&table_lock);
    return result;
}
