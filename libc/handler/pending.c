/*
 * Pending signals. The sets say which there are, and one queue has what is known of each. A signal
 * that is not queued needs no entry there, so it is never lost for want of room.
 */
#include "handler/state.h"

#include <limits.h>
#include <string.h>

#define ROOM (SIGQUEUE_MAX + NSIG) /* the rest is for those that are pending at most once */

static struct entry {
    struct receiver *thread;
    siginfo_t info;
} queue[ROOM];

static size_t length;
static size_t queued_count; /* of the entries that are for SIGNALS_QUEUED */

static sigset_t *set_of(struct receiver *thread)
{
    return thread ? &thread->pending : &signals.pending;
}

static void remove_entry(size_t at)
{
    queued_count -= queue[at].info.si_signo >= SIGRTMIN;
    memmove(queue + at, queue + at + 1, (--length - at) * sizeof(*queue));
}

static size_t find(const struct receiver *thread, int number)
{
    size_t at = 0;

    while (at < length && (queue[at].thread != thread || queue[at].info.si_signo != number))
        at++;
    return at;
}

bool pending_has_room(void)
{
    return queued_count < SIGQUEUE_MAX && length < ROOM;
}

/* A server whose own threads have all ended has only the listener left to take its signals. */
sigset_t pending_for(const struct receiver *self)
{
    return self->pending | (self->is_listed || !signals.threads ? signals.pending
                                                                : self->awaited & signals.pending);
}

static bool would_take(const struct receiver *thread, sigset_t bit)
{
    return (~thread->mask | thread->awaited) & bit;
}

/* One that waits for it, or else the caller, or else the oldest that has not blocked it. */
static struct receiver *choose_thread(sigset_t bit)
{
    struct receiver *self = receiver_self();
    struct receiver *chosen = self->is_listed && would_take(self, bit) ? self : NULL;

    for (struct receiver *thread = signals.threads; thread; thread = thread->next) {
        if (thread->awaited & bit)
            return thread;
        if (!chosen && would_take(thread, bit))
            chosen = thread;
    }
    return chosen;
}

/* Without a handler there is no need for the thread, which may be busy in a server. */
static bool is_settled_at_once(const struct receiver *taker, int number)
{
    _sig_func_ptr handler = signals.actions[number].sa_handler;

    if (taker->awaited & SIGNAL_BIT(number))
        return false;
    if (handler == SIG_DFL)
        take_default_action(number);
    return handler == SIG_DFL || handler == SIG_IGN;
}

long pending_add(struct receiver *thread, const siginfo_t *info)
{
    int number = info->si_signo;
    sigset_t bit = SIGNAL_BIT(number);
    struct receiver *taker = thread ? would_take(thread, bit) ? thread : NULL : choose_thread(bit);
    bool is_queued = bit & SIGNALS_QUEUED;

    pending_drop(signals_cancelled_by(number));
    if (taker && is_settled_at_once(taker, number))
        return 0;
    if (is_queued && !pending_has_room())
        return -EAGAIN;
    /* Nobody would remove the entries of a thread that came in by a call. */
    if ((is_queued || !(*set_of(thread) & bit)) && length < ROOM &&
        (!thread || thread->is_listed)) {
        queue[length++] = (struct entry){thread, *info};
        queued_count += is_queued;
    }
    *set_of(thread) |= bit;
    if (taker)
        receiver_interrupt(taker);
    return 0;
}

bool pending_take(struct receiver *self, sigset_t wanted, siginfo_t *info)
{
    sigset_t found = pending_for(self) & wanted;

    if (!found)
        return false;
    int number = __builtin_ctzl(found);
    struct receiver *owner = self->pending & SIGNAL_BIT(number) ? self : NULL;
    size_t at = find(owner, number);

    *info = (siginfo_t){.si_signo = number, .si_code = SI_USER};
    if (at < length) {
        *info = queue[at].info;
        remove_entry(at);
    }
    if (find(owner, number) == length)
        *set_of(owner) &= ~SIGNAL_BIT(number);
    return true;
}

void pending_drop(sigset_t set)
{
    if (!set)
        return;
    for (size_t at = length; at--;)
        if (set & SIGNAL_BIT(queue[at].info.si_signo))
            remove_entry(at);
    for (struct receiver *thread = signals.threads; thread; thread = thread->next)
        thread->pending &= ~set;
    receiver_self()->pending &= ~set;
    signals.pending &= ~set;
}

void pending_drop_thread(struct receiver *thread)
{
    for (size_t at = length; at--;)
        if (queue[at].thread == thread)
            remove_entry(at);
    thread->pending = 0;
}

void pending_pass_on(sigset_t set)
{
    for (set &= signals.pending; set; set &= set - 1) {
        struct receiver *taker = choose_thread(set & -set);
        if (taker)
            receiver_interrupt(taker);
    }
}
