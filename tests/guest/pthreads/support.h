#pragma once

#include <semaphore.h>
#include <unistd.h>

#include "../libc/support.h"

/* The role of a child that posts this semaphore and ends, and of one that only computes. */
#define SEMAPHORE_NAME "/between"
#define POST_ROLE "--post"
#define BURN_ROLE "--burn"
#define BURNT_MS 20

pid_t start_role(const char *role);

/* A time that will have come almost at once. */
static inline struct timespec soon(void)
{
    struct timespec time;

    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_nsec += 2 * MS;
    time.tv_sec += time.tv_nsec / (1000 * (long)MS);
    time.tv_nsec %= 1000 * (long)MS;
    return time;
}

/* Long enough for another thread to reach its wait, as a rule. No check depends on that. */
static inline void pause_briefly(void)
{
    usleep(5000);
}
