/* select(), over poll(). */
#include <sys/select.h>

#include <chcore/fd.h>

#include "fd/poll_until.h"
#include "system/clock.h"

#define SETS 3
#define US_PER_SECOND 1000000

/* For the read, write and exception sets: what to ask for, and what counts as ready. */
static const short asked[SETS] = {POLLIN, POLLOUT, POLLPRI};
static const short counted[SETS] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};

static size_t from_sets(int limit, fd_set *const sets[SETS], struct pollfd *fds)
{
    size_t count = 0;

    for (int fd = 0; fd < limit; fd++) {
        int events = 0;
        for (int i = 0; i < SETS; i++)
            events |= sets[i] && FD_ISSET(fd, sets[i]) ? asked[i] : 0;
        if (events)
            fds[count++] = (struct pollfd){.fd = fd, .events = (short)events};
    }
    return count;
}

static bool is_ready(const struct pollfd *entry, int set)
{
    return entry->events & asked[set] && entry->revents & counted[set];
}

/* poll() reports a hang-up even where select() has no bit for it: such an entry is left out. */
static int wait_for_any(struct pollfd *fds, size_t count, deadline_t deadline)
{
    for (;;) {
        int result = poll_until(fds, count, deadline);
        int ready = 0;

        if (result <= 0)
            return result;
        for (size_t at = 0; at < count; at++) {
            if (fds[at].revents & POLLNVAL)
                return -EBADF;
            int bits = is_ready(&fds[at], 0) + is_ready(&fds[at], 1) + is_ready(&fds[at], 2);
            if (fds[at].revents && !bits)
                fds[at].fd = ~fds[at].fd;
            ready += bits;
        }
        if (ready)
            return ready;
    }
}

static bool to_deadline(const struct timeval *timeout, deadline_t *deadline)
{
    struct timespec interval = {.tv_nsec = timeout->tv_usec % US_PER_SECOND * (long)NS_PER_US};

    return timeout->tv_sec >= 0 && timeout->tv_usec >= 0 &&
           !__builtin_add_overflow(timeout->tv_sec, timeout->tv_usec / US_PER_SECOND,
                                   &interval.tv_sec) &&
           deadline_in(&interval, deadline);
}

int select_until(int limit, fd_set *const sets[SETS], deadline_t deadline)
{
    if (limit < 0 || limit > FD_SETSIZE)
        return -EINVAL;

    struct pollfd fds[limit + 1];
    size_t count = from_sets(limit, sets, fds);
    int ready = wait_for_any(fds, count, deadline);

    for (size_t at = 0; ready >= 0 && at < count; at++) {
        int fd = fds[at].fd < 0 ? ~fds[at].fd : fds[at].fd;
        for (int i = 0; i < SETS; i++) {
            if (sets[i] && !is_ready(&fds[at], i))
                FD_CLR(fd, sets[i]);
        }
    }
    return ready;
}

int select(int limit, fd_set *reading, fd_set *writing, fd_set *excepting, struct timeval *timeout)
{
    fd_set *const sets[SETS] = {reading, writing, excepting};
    deadline_t deadline = DEADLINE_NEVER;

    if (timeout && !to_deadline(timeout, &deadline))
        return (int)posix_failure(-EINVAL);
    return (int)posix_result(select_until(limit, sets, deadline));
}
