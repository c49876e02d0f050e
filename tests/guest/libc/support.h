#pragma once

#include <pthread.h>

#include <info.h>

#define MS 1000000ULL
#define MIB ((size_t)1 << 20)

#define DIGITS_FILE "/fixture/digits"
#define SERVER_OPTION "--serve"

_Noreturn void serve_handlers(void);

static inline pthread_t start_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread = NULL;

    CHECK_EQ(pthread_create(&thread, NULL, function, argument), 0);
    return thread;
}

static inline void *join_thread(pthread_t thread)
{
    void *result = NULL;

    CHECK_EQ(pthread_join(thread, &result), 0);
    return result;
}

#define TEAM 6

/* Runs `function` on TEAM threads at once, with the arguments 1 to TEAM. */
static inline void run_team(void *(*function)(void *))
{
    pthread_t threads[TEAM];

    for (uintptr_t i = 0; i < TEAM; i++)
        threads[i] = start_thread(function, (void *)(i + 1));
    for (int i = 0; i < TEAM; i++)
        join_thread(threads[i]);
}
