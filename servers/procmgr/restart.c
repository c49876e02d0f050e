#include "restart.h"

#include "reaper.h"
#include "report.h"
#include "units.h"

#define LONGEST_PAUSE_NS (30 * NS_PER_SECOND)

/* A process that lives this long has recovered, and its failure is the first of a new row. */
#define STEADY_NS (10 * NS_PER_SECOND)

static struct event work;

static uint64_t pause_before(uint32_t failure, uint64_t backoff_ns)
{
    uint64_t pause = failure > 1 ? backoff_ns : 0;

    for (uint32_t i = 2; i < failure && pause && pause < LONGEST_PAUSE_NS; i++)
        pause = 2 * pause < LONGEST_PAUSE_NS ? 2 * pause : LONGEST_PAUSE_NS;
    return pause;
}

static void schedule(struct unit *unit, uint64_t pause_ns)
{
    unit->restart.is_due = true;
    unit->restart.due = deadline_after(pause_ns);
    event_signal(&work);
}

static void count_failure(struct unit *unit)
{
    const struct config_entry *entry = unit->entry;
    uint32_t failure = ++unit->restart.failures;

    if (failure > entry->restart_limit) {
        log_line("%s has failed %u times in a row; giving up. Run it by hand to try again",
                 entry->name, (unsigned)failure);
        return;
    }
    uint64_t pause = pause_before(failure, entry->backoff_ns);
    log_line("restarting %s in %lu ms (%u of %u)", entry->name, (unsigned long)(pause / NS_PER_MS),
             (unsigned)failure, (unsigned)entry->restart_limit);
    schedule(unit, pause);
}

/* A server that exits has left its clients without one, whatever its status says. */
static bool has_finished(const struct process *process)
{
    return process->end.status == 0 && !process->service[0];
}

/* The spin deadline may be longer than STEADY_NS, and a life spent spinning is no recovery. */
static bool was_steady(const struct unit *unit, const struct process *process)
{
    uint64_t spun = process->end.status == STATUS_SPUN ? unit->entry->spin_limit_ns : 0;

    return clock_now() - process->started >= STEADY_NS + spun;
}

void restart_consider(struct unit *unit, const struct process *process)
{
    if (!unit->entry->restart_limit || process->fate == FATE_STOPPED || has_finished(process))
        return;
    unit->restart.last_pid = process->pid;
    if (was_steady(unit, process))
        unit->restart.failures = 0;
    if (process->fate == FATE_KILLED && process->end.signal && !process->end.crash[0])
        schedule(unit, 0);
    else
        count_failure(unit);
}

static bool is_recovering(const struct unit *unit)
{
    if (unit->process)
        return !unit->process->ready && !unit->entry->nowait;
    return unit_is_coming(unit);
}

void restart_await(const struct unit *unit)
{
    deadline_t deadline = deadline_after(READY_SECONDS * NS_PER_SECOND);

    while (is_recovering(unit) && table_wait(deadline) == 0)
        continue;
}

static struct unit *next_due(void)
{
    struct unit *next = NULL;

    for (struct unit *unit = unit_after(NULL); unit; unit = unit_after(unit))
        if (unit->restart.is_due && (!next || unit->restart.due < next->restart.due))
            next = unit;
    return next;
}

static void restart_unit(struct unit *unit)
{
    uint32_t predecessor = unit->restart.last_pid;

    unit->restart.is_due = false;
    unit->pending = true;
    lock_release(&table_lock);
    reaper_await_release(predecessor);
    bool started = unit_start(unit);
    lock_acquire(&table_lock);
    if (!started && !unit->process) /* somebody may have run it by hand meanwhile */
        count_failure(unit);
}

static void restart_for_ever(uintptr_t unused __unused)
{
    lock_acquire(&table_lock);
    for (;;) {
        struct unit *unit = next_due();
        if (unit && unit->restart.due <= clock_now())
            restart_unit(unit);
        else
            event_wait(&work, &table_lock, unit ? unit->restart.due : DEADLINE_NEVER);
    }
}

long restart_start(void)
{
    return usys_thread_create((uintptr_t)restart_for_ever, 0);
}
