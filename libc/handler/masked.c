/* ppoll, pselect and epoll_pwait: waits during which the thread has another mask of signals. */
#include <signal.h>
#include <sys/select.h>

#include "fd/epoll.h"
#include "fd/poll_until.h"
#include "handler/wait.h"
#include "system/clock.h"

#define WITH_MASK(mask, call)                                  \
    ({                                                         \
        struct masked_wait wait_;                              \
        long begun_ = masked_wait_begin(&wait_, mask);         \
        masked_wait_end(&wait_, begun_ < 0 ? begun_ : (call)); \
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
