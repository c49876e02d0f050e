/* A thread's mask. */
#include "handler/state.h"

#include <chcore/posix.h>

long mask_set(struct receiver *self, sigset_t mask)
{
    mask &= SIGNALS_CATCHABLE;

    sigset_t added = mask & ~self->mask;
    long result = procmgr_route(added);
    if (result < 0)
        return result;
    self->mask = mask;
    pending_pass_on(added); /* this thread may have been the one chosen */
    if (pending_for(self) & ~mask)
        upcall_words()->is_due = true;
    return 0;
}

sigset_t signals_own_mask(void)
{
    return receiver_self()->mask;
}

int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    struct receiver *self = receiver_self();
    sigset_t given = set ? *set : 0;

    if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
        return EINVAL;
    if (old)
        *old = self->mask;
    if (!set)
        return 0;

    uint32_t was_held = signals_enter();
    if (how != SIG_SETMASK)
        given = how == SIG_BLOCK ? self->mask | given : self->mask & ~given;
    long result = mask_set(self, given);
    signals_leave(was_held);
    return (int)-result;
}

int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return (int)posix_result(-pthread_sigmask(how, set, old));
}

int sigpending(sigset_t *set)
{
    struct receiver *self = receiver_self();

    signals_collect();
    uint32_t was_held = signals_enter();
    sigset_t pending = pending_for(self) & self->mask;
    signals_leave(was_held);
    *set = pending;
    return 0;
}
