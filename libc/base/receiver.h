/* What libc/handler keeps for each thread. */
#pragma once

#include <signal.h>
#include <stdbool.h>

/* All zero is that of a thread that came in by a call, which takes only what it raises itself. */
struct receiver {
    /* These are under the signals' lock. */
    struct receiver *next;
    sigset_t mask;
    sigset_t pending;
    sigset_t awaited; /* while it is in sigwait */
    uint32_t index;   /* the kernel's, once it has started */
    bool is_listed;
    bool has_started;

    stack_t alternate; /* only the thread itself uses this; its size is 0 if there is none */
};
