#include "table.h"

#include <string.h>

#include "report.h"

struct lock table_lock;

static struct event changed;
static struct process records[TABLE_RECORDS];
static size_t records_used; /* none at or beyond this has ever been taken */

int table_wait(deadline_t deadline)
{
    return event_wait(&changed, &table_lock, deadline);
}

int table_wait_interruptibly(deadline_t deadline)
{
    return event_wait_interruptibly(&changed, &table_lock, deadline);
}

void table_changed(void)
{
    event_broadcast(&changed);
}

struct process *table_add(uint32_t pid)
{
    size_t index = 0;

    while (index < records_used && records[index].pid)
        index++;
    if (index == TABLE_RECORDS)
        return NULL;
    if (index == records_used)
        records_used++;
    records[index] = (struct process){.pid = pid};
    return &records[index];
}

void table_remove(struct process *process)
{
    process->pid = 0;
}

struct process *table_after(struct process *previous)
{
    for (struct process *p = previous ? previous + 1 : records; p < records + records_used; p++)
        if (p->pid)
            return p;
    return NULL;
}

struct process *table_find(uint32_t pid)
{
    for_each_process(process)
        if (process->pid == pid)
            return process;
    return NULL;
}

struct process *table_find_live(uint32_t pid)
{
    struct process *process = table_find(pid);

    return process && !process->ended ? process : NULL;
}

struct process *table_caller(badge_t badge)
{
    return table_find_live(badge_pid(badge));
}

bool table_caller_is_admin(badge_t badge)
{
    const struct process *caller = table_caller(badge);

    return caller && caller->admin;
}

struct process *table_server(const char *name)
{
    for_each_process(process)
        if (!process->ended && strcmp(process->service, name) == 0)
            return process;
    return NULL;
}

bool table_is_within(const struct process *process, const struct process *ancestor)
{
    while (process && process != ancestor)
        process = table_find_live(process->parent);
    return process != NULL;
}

/* A server's name comes first, so that a namesake cannot stand in the way of managing it. */
static struct process *resolve_name(const char *name, struct procmgr_verdict *verdict)
{
    struct process *found = table_server(name);
    unsigned count = 0;

    if (found)
        return found;
    for_each_process(process) {
        if (!process->ended && strcmp(process->name, name) == 0) {
            found = process;
            count++;
        }
    }
    if (count == 1)
        return found;
    if (count == 0)
        verdict->result = refuse(&verdict->why, -ESRCH, "no such process");
    else
        verdict->result =
            refuse(&verdict->why, -EINVAL, "%u processes have that name; give a pid", count);
    return NULL;
}

struct process *table_resolve(const struct procmgr_target *target, struct procmgr_verdict *verdict)
{
    if (!IS_TERMINATED(target->name)) {
        verdict->result = refuse(&verdict->why, -EINVAL, "the name is too long");
        return NULL;
    }
    if (target->name[0])
        return resolve_name(target->name, verdict);

    struct process *process = table_find_live(target->pid);
    if (!process)
        verdict->result = refuse(&verdict->why, -ESRCH, "no such process");
    return process;
}
