/* ppoll, pselect and epoll_pwait: waits during which the thread has another mask of signals. */
#include <signal.h>
#include <sys/select.h>

#include "fd/epoll.h"
#include "fd/poll_until.h"
#include "system/clock.h"

/*
 * Sets the mask, unless it is NULL. Gives whether that let a pending signal through, which has then
 * been handled, so that the wait must not begin.
 */
static bool enter_mask(const sigset_t *mask, sigset_t *saved)
{
    sigset_t pending = 0;

    if (!mask)
        return false;
    sigpending(&pending);
    sigprocmask(SIG_SETMASK, mask, saved);
    return pending & ~*mask;
}

static int leave_mask(const sigset_t *mask, const sigset_t *saved, int result)
{
    if (mask)
        sigprocmask(SIG_SETMASK, saved, NULL);
    return (int)posix_result(result);
}

#define WITH_MASK(mask, wait)                                                   \
    ({                                                                          \
        sigset_t saved_ = 0;                                                    \
        leave_mask(mask, &saved_, enter_mask(mask, &saved_) ? -EINTR : (wait)); \
    })

int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
    deadline_t deadline = DEADLINE_NEVER;

    if (timeout && !deadline_in(timeout, &deadline))
        return (int)posix_failure(-EINVAL);
    return WITH_MASK(mask, poll_until(fds, count, deadline));
}

int pselect(int limit, fd_set *reading, fd_set *writing, fd_set *excepting,
            const struct timespec *timeout, const sigset_t *mask)
{
    fd_set *const sets[] = {reading, writing, excepting};
    deadline_t deadline = DEADLINE_NEVER;

    if (timeout && !deadline_in(timeout, &deadline))
        return (int)posix_failure(-EINVAL);
    return WITH_MASK(mask, select_until(limit, sets, deadline));
}

int epoll_pwait(int epoll, struct epoll_event *events, int most, int timeout_ms,
                const sigset_t *mask)
{
    deadline_t deadline = poll_deadline(timeout_ms);

    return WITH_MASK(mask, epoll_wait_until(epoll, events, most, deadline));
}
