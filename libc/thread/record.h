/* What a pthread_t points to. */
#pragma once

#include <pthread.h>

#include <chcore/lock.h>

#include "base/receiver.h"

#define THREAD_NAME_BYTES 16

struct __pthread {
    /* These are under threads_lock. */
    struct __pthread *next;
    void *(*start)(void *);
    void *value; /* the argument, and later the result */
    cap_t cap;
    bool detached;
    bool being_joined;
    bool finished;
    char name[THREAD_NAME_BYTES];

    void *stack;       /* the program's own memory, or NULL */
    size_t stack_size; /* as it was asked for */
    uintptr_t area;    /* the thread itself sets it, and until then it is 0 */
    bool is_cancelled; /* any thread sets it, and none clears it */
    struct receiver receiver;
};

extern struct lock threads_lock;

/* Broadcast when a thread finishes or is cancelled. */
extern struct event threads_changed;

/*
 * Takes threads_lock and gives true if `thread` has a record. One that was joined has none, nor has
 * one that came in by a call.
 */
bool thread_enter(pthread_t thread);
