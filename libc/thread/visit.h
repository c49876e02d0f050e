/* Cleaning up after a thread that came in by a call, and so ends in another process. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct visit {
    struct visit *next;
    void (*finish)(struct visit *visit);
    uint32_t has_ended; /* set by the kernel */
};

/*
 * Has another thread call `finish` once this one has ended. A thread can be watched only once.
 * Gives false if that other thread cannot be started.
 */
bool visit_watch(struct visit *visit, void (*finish)(struct visit *visit));
