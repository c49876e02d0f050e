#include "signals.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "reaper.h"
#include "table.h"

/* One for each signal that is pending at most once, besides those that queue. */
struct signal_queue {
    size_t length;
    size_t queued_count;
    struct procmgr_signal entries[SIGRTMIN + SIGQUEUE_MAX];
};

static struct event posted;

static void remove_entry(struct signal_queue *queue, size_t at)
{
    queue->queued_count -= queue->entries[at].number >= SIGRTMIN;
    queue->length--;
    memmove(queue->entries + at, queue->entries + at + 1,
            (queue->length - at) * sizeof(*queue->entries));
}

static void drop(struct process_signals *signals, uint64_t set)
{
    for (size_t at = signals->queue ? signals->queue->length : 0; at--;)
        if (set & SIGNAL_BIT(signals->queue->entries[at].number))
            remove_entry(signals->queue, at);
    signals->pending &= ~set;
}

/* Without memory for its details, a signal that does not queue still arrives. */
static long post(struct process_signals *signals, struct procmgr_signal signal)
{
    bool is_queued = signal.number >= SIGRTMIN;

    if (!signals->queue)
        signals->queue = calloc(1, sizeof(*signals->queue));
    struct signal_queue *queue = signals->queue;
    if (is_queued && (!queue || queue->queued_count == SIGQUEUE_MAX))
        return -EAGAIN;
    if (queue && (is_queued || !(signals->pending & SIGNAL_BIT(signal.number)))) {
        queue->entries[queue->length++] = signal;
        queue->queued_count += is_queued;
    }
    signals->pending |= SIGNAL_BIT(signal.number);
    event_broadcast(&posted);
    return 0;
}

static size_t find(const struct signal_queue *queue, int number)
{
    size_t at = 0;

    while (at < queue->length && queue->entries[at].number != number)
        at++;
    return at;
}

static struct procmgr_signal take(struct process_signals *signals, int number)
{
    struct procmgr_signal signal = {.number = number};
    struct signal_queue *queue = signals->queue;
    size_t at = queue ? find(queue, number) : 0;

    if (queue && at < queue->length) {
        signal = queue->entries[at];
        remove_entry(queue, at);
    }
    if (!queue || find(queue, number) == queue->length)
        signals->pending &= ~SIGNAL_BIT(number);
    return signal;
}

bool signal_is_taken(const struct process *process, int number)
{
    return (process->signals.wishes.handled | process->signals.wishes.ignored) & SIGNAL_BIT(number);
}

/* SIGCHLD ends and stops nobody, so it is only ever posted. */
static void tell_parent(const struct process *child, int code, int status)
{
    struct process *parent = table_find_live(child->parent);
    const struct procmgr_signals *wishes = parent ? &parent->signals.wishes : NULL;

    if (wishes && wishes->routed & ~wishes->ignored & SIGNAL_BIT(SIGCHLD) &&
        !(code >= CLD_STOPPED && wishes->child_flags & SA_NOCLDSTOP))
        post(&parent->signals, (struct procmgr_signal){SIGCHLD, code, child->pid, status, 0});
}

/* `number` is SIGCONT, or the signal that stops it. */
static void stop_or_continue(struct process *process, int number)
{
    bool stops = number != SIGCONT;

    if (process->signals.is_stopped == stops)
        return;
    process->signals.is_stopped = stops;
    process->signals.news = number;
    usys_cap_group_stop(process->group, stops);
    tell_parent(process, stops ? CLD_STOPPED : CLD_CONTINUED, number);
    table_changed();
}

void signal_end(struct process *process, int number, const struct process *sender)
{
    if (!process->end.signal) /* a second one finds it dead, though not yet reaped */
        process->end.signal = number;
    if (sender && sender != process && process->fate == FATE_OWN)
        process->fate = FATE_KILLED;
    usys_cap_group_kill(process->group, SIGNAL_STATUS + number);
}

long signal_send(struct process *process, struct procmgr_signal signal,
                 const struct process *sender)
{
    struct process_signals *signals = &process->signals;
    uint64_t bit = SIGNAL_BIT(signal.number);

    drop(signals, signals_cancelled_by(signal.number));
    if (signal.number == SIGCONT)
        stop_or_continue(process, SIGCONT);
    if (signals->wishes.routed & bit)
        return post(signals, signal);
    if ((signals->wishes.ignored | SIGNALS_HARMLESS) & bit)
        return 0;
    if (SIGNALS_STOPPING & bit)
        stop_or_continue(process, signal.number);
    else
        signal_end(process, signal.number, sender);
    return 0;
}

/* A blocked signal must stay pending, which is what routing does even if nobody listens. */
void signals_bequeath(struct process *child, const struct process *parent,
                      const struct procmgr_bequest *bequest)
{
    uint64_t mask = bequest->has_mask ? bequest->mask : parent->signals.first_mask;

    child->signals.first_mask = mask & SIGNALS_CATCHABLE;
    child->signals.wishes =
        (struct procmgr_signals){.ignored = parent->signals.wishes.ignored & ~bequest->defaults,
                                 .routed = child->signals.first_mask};
}

void signals_replace(struct process *process, const struct procmgr_bequest *bequest)
{
    struct process_signals *signals = &process->signals;

    signals_bequeath(process, process, bequest);
    usys_cap_group_stop(process->group, signals->is_stopped);
    for (uint64_t set; (set = signals->pending & ~signals->wishes.routed);)
        signal_send(process, take(signals, __builtin_ctzl(set)), NULL);
}

void signals_process_ended(struct process *process)
{
    const struct process *parent = table_find_live(process->parent);
    const struct process_end *end = &process->end;

    free(process->signals.queue);
    process->signals = (struct process_signals){0};
    if (!parent || process->detached)
        return;
    tell_parent(process, end->signal ? CLD_KILLED : CLD_EXITED, end->signal ?: end->status);
    process->detached = parent->signals.wishes.ignored & SIGNAL_BIT(SIGCHLD) ||
                        parent->signals.wishes.child_flags & SA_NOCLDWAIT;
}

long procmgr_serve_set_signals(struct ipc_request *call, const struct procmgr_signals *request,
                               struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    struct process *caller = table_caller(call->badge);
    if (caller) {
        caller->signals.wishes = *request;
        caller->signals.wishes.handled &= SIGNALS_CATCHABLE;
        caller->signals.wishes.ignored &= SIGNALS_CATCHABLE;
        caller->signals.wishes.routed &= SIGNALS_CATCHABLE;
    }
    if (request->is_closing)
        event_broadcast(&posted);
    lock_release(&table_lock);
    return 0;
}

long procmgr_serve_signal_legacy(struct ipc_request *call, const struct ipc_none *request __unused,
                                 struct procmgr_legacy *reply)
{
    lock_acquire(&table_lock);
    const struct process *caller = table_caller(call->badge);
    if (caller)
        *reply =
            (struct procmgr_legacy){caller->signals.wishes.ignored, caller->signals.first_mask};
    lock_release(&table_lock);
    return 0;
}

long procmgr_serve_await_signal(struct ipc_request *call, const struct procmgr_signal_wait *request,
                                struct ipc_none *reply __unused)
{
    long result = 0;

    lock_acquire(&table_lock);
    while (result == 0) {
        const struct process *caller = table_caller(call->badge);
        if (!caller || caller->signals.wishes.is_closing)
            result = -ECANCELED;
        else if (caller->signals.pending & request->wanted)
            break;
        else
            result = event_wait(&posted, &table_lock, request->deadline);
    }
    lock_release(&table_lock);
    return result;
}

long procmgr_serve_take_signal(struct ipc_request *call, const struct procmgr_signal_wait *request,
                               struct procmgr_signal *reply)
{
    lock_acquire(&table_lock);
    struct process *caller = table_caller(call->badge);
    uint64_t found = caller ? caller->signals.pending & request->wanted : 0;
    if (found)
        *reply = take(&caller->signals, __builtin_ctzl(found));
    lock_release(&table_lock);
    return found ? 0 : -EAGAIN;
}

long procmgr_serve_stop(struct ipc_request *call, const struct procmgr_status *request,
                        struct ipc_none *reply __unused)
{
    if (!is_signal(request->status) || !(SIGNAL_BIT(request->status) & SIGNALS_STOPPING))
        return -EINVAL;
    lock_acquire(&table_lock);
    struct process *caller = table_caller(call->badge);
    /* A SIGCONT that it has yet to take was sent after the signal that it is acting on. */
    if (caller && !(caller->signals.pending & SIGNAL_BIT(SIGCONT) && request->status != SIGSTOP))
        stop_or_continue(caller, request->status);
    lock_release(&table_lock);
    return 0;
}

long procmgr_serve_catch_break(struct ipc_request *call, const struct ipc_none *request __unused,
                               struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    struct process *caller = table_caller(call->badge);
    if (caller)
        caller->catches_break = true;
    lock_release(&table_lock);
    return 0;
}
