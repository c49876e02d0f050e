#include "jobs.h"

#include <string.h>

#include "spawn.h"

/* The records that are left for the configured servers and the console. */
#define KEPT_RECORDS 128

/* With these the user finds and ends a greedy job, so they must start when no job can. */
static bool is_console_tool(const char *path)
{
    return !strcmp(path, "/bin/ps") || !strcmp(path, "/bin/kill") || !strcmp(path, "/bin/poweroff");
}

struct job job_choose(const struct spawn_order *order, bool is_from_boot_image)
{
    if (order->parent == PROCMGR_PID)
        return (struct job){.rank = order->unit ? RANK_SERVER : RANK_CONSOLE};

    lock_acquire(&table_lock);
    const struct process *parent = table_find_live(order->parent);
    struct job job = parent ? parent->job : (struct job){.rank = RANK_JOB};
    lock_release(&table_lock);

    if (job.rank != RANK_CONSOLE)
        return job;
    return (struct job){.rank = is_from_boot_image && is_console_tool(order->path) ? RANK_CONSOLE
                                                                                   : RANK_JOB};
}

bool job_may_grow(struct job job)
{
    unsigned used = 0;
    unsigned held = 0;

    if (!job.leader && job.rank != RANK_JOB)
        return true;
    for_each_process(process) {
        used++;
        held += job.leader && process->job.leader == job.leader;
    }
    return used + held + KEPT_RECORDS < TABLE_RECORDS;
}
