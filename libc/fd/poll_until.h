#pragma once

#include <poll.h>

#include <uapi/types.h>

/* poll(), with a deadline and a negated errno. */
int poll_until(struct pollfd *fds, size_t count, deadline_t deadline);
