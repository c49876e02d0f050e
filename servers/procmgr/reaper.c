#include "reaper.h"

#include <string.h>

#include "authority.h"
#include "exec.h"
#include "report.h"
#include "units.h"

#define PATIENCE_NS NS_PER_SECOND /* with a server that does not clean up */
#define FIRST_PAUSE_NS 20000

static cap_t deaths;

cap_t reaper_notification(void)
{
    return deaths;
}

static void record_end(struct process *process, const struct process_info *info)
{
    struct process_end *end = &process->end;
    int64_t raised = (int64_t)info->exit_status - PROCMGR_STATUS_RAISED;

    end->status = info->exit_status & 0xff;
    end->cpu_ns += info->cpu_ns;
    if (info->crash.reason[0]) {
        strlcpy(end->crash, info->crash.reason, sizeof(end->crash));
        end->signal = end->status - SIGNAL_STATUS;
        log_backtrace(info, process->program.file);
    } else if (raised > 0 && raised < NSIG) {
        end->signal = (int32_t)raised;
    } else if (end->status != SIGNAL_STATUS + end->signal) {
        end->signal = 0; /* it had ended by itself when the kill came */
    }
}

static void release_children(const struct process *parent)
{
    for_each_process(child) {
        if (child->parent != parent->pid)
            continue;
        child->parent = PROCMGR_PID;
        child->detached = true;
        if (child->ended)
            table_remove(child);
        else
            authority_orphan(child);
    }
}

void reaper_collect(void)
{
    struct process_info info = {0};

    for_each_process(process) {
        exec_collect(process, false);
        if (process->ended || usys_cap_group_info(process->group, &info) < 0 ||
            info.state != PROCESS_DEAD)
            continue;
        exec_collect(process, true);
        record_end(process, &info);
        usys_cap_close(process->group);
        program_free(&process->program);
        process->ended = true;
        signals_process_ended(process);
        release_children(process);
        if (process->unit)
            unit_ended(process->unit, process);
        if (process->detached)
            table_remove(process);
        table_changed();
    }
}

static void reap(uintptr_t unused __unused)
{
    for (deadline_t next = DEADLINE_NEVER;;) {
        bool is_notified = usys_notification_wait(deaths, next) == 0;
        lock_acquire(&table_lock);
        if (is_notified)
            reaper_collect();
        next = timers_expire();
        lock_release(&table_lock);
    }
}

long reaper_start(void)
{
    long result = usys_notification_create();

    if (result < 0)
        return result;
    deaths = (cap_t)result;
    return usys_thread_create((uintptr_t)reap, 0);
}

void reaper_await_release(uint32_t pid)
{
    deadline_t start = clock_now();

    /* The servers have been woken, so on one CPU a turn for each is usually enough. */
    if (usys_process_lingers(pid) > 0)
        usys_yield();
    while (usys_process_lingers(pid) > 0) {
        uint64_t waited = clock_now() - start;
        if (waited >= PATIENCE_NS || usys_sleep(deadline_after(FIRST_PAUSE_NS + waited / 4)) < 0)
            return;
    }
}

static bool matches(const struct process *child, const struct procmgr_wait *request)
{
    return (request->flags & WAIT_FOR_GROUP ? child->process_group : child->pid) == request->pid ||
           request->pid == PROCESS_ANY_CHILD;
}

/* The pid of a matching child that has ended; 0 if all of them still run; ECHILD if there is none.
 */
static long take_ended(uint32_t parent, const struct procmgr_wait *request, struct process_end *end)
{
    long result = -ECHILD;

    for_each_process(child) {
        if (child->parent != parent || child->detached || !matches(child, request))
            continue;
        if (child->ended && request->flags & WAIT_NOT_FOR_END)
            continue;
        int32_t news = child->signals.news;
        if (news && request->flags & (news == SIGCONT ? WAIT_FOR_CONTINUE : WAIT_FOR_STOP)) {
            *end = (struct process_end){.status = PROCMGR_STATUS_ALIVE, .signal = news};
            child->signals.news = request->flags & WAIT_ONLY_LOOK ? news : 0;
            return child->pid;
        }
        if (child->ended && request->flags & WAIT_ONLY_LOOK) {
            *end = child->end;
            return child->pid;
        }
        if (child->ended) {
            struct process *waiter = table_find_live(parent);
            if (waiter)
                waiter->end.cpu_ns += child->end.cpu_ns;
            *end = child->end;
            result = child->pid;
            table_remove(child);
            return result;
        }
        result = 0;
    }
    return result;
}

long reaper_wait(uint32_t parent, const struct procmgr_wait *request, struct process_end *end)
{
    long result = 0;

    lock_acquire(&table_lock);
    /* A child's own SIGCHLD must not keep its parent from finding it, so the last look is after. */
    for (int waited = 0; (result = take_ended(parent, request, end)) == 0;) {
        if ((result = waited) < 0)
            break;
        waited = table_wait_interruptibly(request->deadline);
    }
    lock_release(&table_lock);
    if (result > 0 && end->status != PROCMGR_STATUS_ALIVE)
        reaper_await_release((uint32_t)result);
    return result;
}

long procmgr_serve_wait(struct ipc_request *call, const struct procmgr_wait *request,
                        struct process_end *end)
{
    return reaper_wait(badge_pid(call->badge), request, end);
}
