/* A wait during which the thread has another mask. */
#pragma once

#include <signal.h>

struct masked_wait {
    uint32_t was_held;
    sigset_t mask; /* to go back to */
};

/* Sets the mask, unless it is NULL. EINTR: that has let a signal through, so do not wait. */
long masked_wait_begin(struct masked_wait *wait, const sigset_t *mask);

/* Takes the wait's result, or the error of the first, and gives it as POSIX does. */
int masked_wait_end(const struct masked_wait *wait, long result);
