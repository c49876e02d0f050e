#include "timers.h"

#include <sys/param.h>

#include "reaper.h"
#include "table.h"

#define LEAST_INTERVAL_NS NS_PER_MS /* or any process could keep procmgr busy */
#define CPU_LOOK_NS (4 * NS_PER_MS) /* the kernel counts CPU time in steps of this */
#define LONGEST_NS (UINT64_MAX / 4)

static const int signal_of[TIMER_COUNT] = {SIGALRM, SIGVTALRM, SIGPROF, SIGXCPU, SIGKILL};

static uint64_t read_clock(const struct process *process, uint32_t which)
{
    struct process_info info = {0};

    if (which == TIMER_REAL)
        return clock_now();
    usys_cap_group_info(process->group, &info);
    return info.cpu_ns;
}

/* Gives the time to look again. Periods that have been missed send no signal of their own. */
static deadline_t expire(struct process *process, uint32_t which)
{
    struct timer *timer = &process->timers[which];
    uint64_t now = read_clock(process, which);

    if (timer->due_ns <= now) {
        uint64_t period = MAX(timer->interval_ns, LEAST_INTERVAL_NS);
        timer->due_ns = timer->interval_ns ? now + period - (now - timer->due_ns) % period : 0;
        signal_send(process, (struct procmgr_signal){.number = signal_of[which], .code = SI_KERNEL},
                    NULL);
    }
    if (!timer->due_ns)
        return DEADLINE_NEVER;
    /* Threads on several CPUs use CPU time up faster than the clock runs. */
    return which == TIMER_REAL ? timer->due_ns
                               : deadline_after(MAX((timer->due_ns - now) / 8, CPU_LOOK_NS));
}

deadline_t timers_expire(void)
{
    deadline_t next = DEADLINE_NEVER;

    for_each_process(process) {
        for (uint32_t which = 0; which < TIMER_COUNT && !process->ended; which++) {
            deadline_t due = process->timers[which].due_ns ? expire(process, which) : next;
            next = MIN(next, due);
        }
    }
    return next;
}

static void exchange(struct process *process, const struct procmgr_timer_change *request,
                     struct procmgr_timer *before)
{
    struct timer *timer = &process->timers[request->which];
    uint64_t now = read_clock(process, request->which);
    uint64_t left = MIN(request->timer.left_ns, LONGEST_NS);

    if (timer->due_ns)
        *before = (struct procmgr_timer){timer->due_ns > now ? timer->due_ns - now : 1,
                                         timer->interval_ns};
    if (!request->is_set)
        return;
    *timer = (struct timer){.due_ns = left ? now + left : 0,
                            .interval_ns = MIN(request->timer.interval_ns, LONGEST_NS)};
    if (left)
        usys_notify(reaper_notification());
}

long procmgr_serve_timer(struct ipc_request *call, const struct procmgr_timer_change *request,
                         struct procmgr_timer *reply)
{
    if (request->which > TIMER_PROFILE)
        return -EINVAL;
    lock_acquire(&table_lock);
    struct process *caller = table_caller(call->badge);
    if (caller)
        exchange(caller, request, reply);
    lock_release(&table_lock);
    return 0;
}

/* SIGXCPU comes again each second, as on Linux. */
static void set_limit(struct process *process, uint32_t which, uint64_t ns)
{
    process->timers[which] = (struct timer){ns, NS_PER_SECOND, ns};
    if (ns)
        usys_notify(reaper_notification());
}

void timers_bequeath(struct process *child, const struct process *parent)
{
    for (uint32_t which = TIMER_SOFT_LIMIT; which <= TIMER_HARD_LIMIT; which++)
        set_limit(child, which, parent->timers[which].limit_ns);
}

static uint64_t limit_ns(uint64_t seconds)
{
    return seconds > LONGEST_NS / NS_PER_SECOND ? 0 : MAX(seconds * NS_PER_SECOND, 1);
}

long procmgr_serve_limit_cpu(struct ipc_request *call, const struct procmgr_cpu_limit *request,
                             struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    struct process *caller = table_caller(call->badge);
    if (caller) {
        set_limit(caller, TIMER_SOFT_LIMIT,
                  request->soft < request->hard ? limit_ns(request->soft) : 0);
        set_limit(caller, TIMER_HARD_LIMIT, limit_ns(request->hard));
    }
    lock_release(&table_lock);
    return 0;
}
