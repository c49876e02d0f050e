/*
 * Waiting for a signal. Signals are held from before the last look until the wait has begun, and
 * the kernel lets no wait begin while one is due, so none can slip in between.
 */
#include "handler/state.h"

#include <unistd.h>

#include <chcore/posix.h>

#include "handler/wait.h"
#include "system/clock.h"
#include "thread/cancel.h"

#define LOOK_EVERY_NS (10 * NS_PER_MS)

long masked_wait_begin(struct masked_wait *wait, const sigset_t *mask)
{
    struct receiver *self = receiver_self();
    sigset_t wanted = mask ? *mask : self->mask;

    *wait = (struct masked_wait){.was_held = signals_enter(), .mask = self->mask};
    long result = mask_set(self, wanted);
    bool is_pending = pending_for(self) & ~self->mask;
    lock_release(&signals.lock);
    return result < 0 ? result : is_pending ? -EINTR : 0;
}

static int end_with(const struct masked_wait *wait, long result)
{
    signals_enter();
    mask_set(receiver_self(), wait->mask);
    signals_leave(wait->was_held);
    return (int)posix_result(result);
}

int masked_wait_end(const struct masked_wait *wait, long result)
{
    if (result == -EINTR)
        signals_deliver();
    return end_with(wait, result);
}

int sigsuspend(const sigset_t *mask)
{
    struct masked_wait wait;
    long result = masked_wait_begin(&wait, mask);

    while (result == 0 || result == -EINTR) {
        cancellation_point();
        result = usys_sleep(DEADLINE_NEVER);
        if (result == -EINTR && signals_deliver() != DELIVERED_NOTHING)
            break;
    }
    return end_with(&wait, result);
}

int pause(void)
{
    return sigsuspend(NULL);
}

/* One turn, with signals held. Gives the number, an error, or 0 if it must be tried again. */
static long take_or_sleep(struct receiver *self, sigset_t set, siginfo_t *info, deadline_t deadline)
{
    cancellation_point();
    signals_enter();
    long result = procmgr_route(set);
    self->awaited = set;
    bool has_one = result == 0 && pending_take(self, set, info);
    if (result == 0 && !has_one) {
        lock_release(&signals.lock);
        /* A thread that came in by a call is never interrupted, so it has to keep looking. */
        deadline_t look = self->is_listed ? DEADLINE_NEVER : deadline_after(LOOK_EVERY_NS);
        result = usys_sleep(look < deadline ? look : deadline);
        signals_enter();
        has_one = pending_take(self, set, info);
    }
    self->awaited = 0;
    pending_pass_on(set);
    lock_release(&signals.lock);
    if (has_one)
        return info->si_signo;
    if (result == -EINTR)
        return signals_deliver() == DELIVERED_NOTHING ? 0 : -EINTR;
    return result == 0 && clock_now() >= deadline ? -EAGAIN : result;
}

static long take_by(sigset_t set, siginfo_t *info, deadline_t deadline)
{
    uint32_t was_held = signals_hold();
    siginfo_t taken;
    long result = 0;

    signals_collect();
    while (result == 0)
        result = take_or_sleep(receiver_self(), set & SIGNALS_CATCHABLE, &taken, deadline);
    if (result > 0 && info)
        *info = taken;
    signals_release(was_held);
    return result;
}

/* A time that is not valid matters only if there would be a wait. */
int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    deadline_t deadline = timeout ? DEADLINE_NOW : DEADLINE_NEVER;
    bool is_valid = !timeout || deadline_in(timeout, &deadline);
    long result = take_by(*set, info, deadline);

    return (int)posix_result(result == -EAGAIN && !is_valid ? -EINVAL : result);
}

int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return sigtimedwait(set, info, NULL);
}

int sigwait(const sigset_t *set, int *number)
{
    long result;

    do
        result = take_by(*set, NULL, DEADLINE_NEVER);
    while (result == -EINTR);
    if (result < 0)
        return (int)-result;
    *number = (int)result;
    return 0;
}
