/*
 * What libc keeps for each thread, at AREA_LOCAL. A thread that comes in by a call gets no set-up,
 * so all zero is a valid state. The kernel empties the area when the thread ends, so whatever has
 * to be freed for such a thread must hang on a key with a destructor.
 */
#pragma once

#include <limits.h>
#include <pthread.h>
#include <reent.h>

#include <chcore/slot.h>

#include "base/receiver.h"

struct key_value {
    uint64_t generation; /* of the key when the value was set */
    void *value;
};

struct thread_local_state {
    struct _reent reent; /* only its errno is valid until __getreent has run */
    pthread_t self;      /* if pthread_create made this thread */
    bool is_main;
    bool cancel_is_disabled;
    bool cancel_is_asynchronous;
    struct receiver receiver;           /* unless it has a record, which has this too */
    struct __pthread_cleanup *cleanups; /* the innermost first */
    struct key_value *moved_keys;       /* used instead of `keys` once they are on the heap */
    struct key_value keys[PTHREAD_KEYS_MAX];
    char unknown_error[sizeof("Unknown error -2147483648")]; /* strerror's */
};

_Static_assert(sizeof(struct thread_local_state) <= PAGE_BYTES, "each page touched costs a frame");

/* For other threads to find the stack of the one that runs main(). */
extern uintptr_t main_thread_area;

static inline struct thread_local_state *thread_local_state(void)
{
    return (struct thread_local_state *)(thread_area() + AREA_LOCAL);
}

/* Names this thread as a lock's owner; never 0. */
static inline uint32_t thread_owner_id(void)
{
    return thread_index() + 1;
}
