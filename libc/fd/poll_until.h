/* The waits for descriptors, with a deadline and a negated errno. */
#pragma once

#include <poll.h>
#include <sys/select.h>

#include <chcore/clock.h>
#include <chcore/lock.h>

int poll_until(struct pollfd *fds, size_t count, deadline_t deadline);

/* The same without the kept set, for at most FD_MAX entries. */
int poll_any(struct pollfd *fds, size_t count, deadline_t deadline);

/* `sets` has those for reading, writing and exceptions. */
int select_until(int limit, fd_set *const sets[3], deadline_t deadline);

static inline deadline_t poll_deadline(int timeout_ms)
{
    if (!timeout_ms)
        return DEADLINE_NOW;
    return timeout_ms < 0 ? DEADLINE_NEVER : deadline_after(timeout_ms * NS_PER_MS);
}
