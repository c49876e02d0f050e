/*
 * A lock and an event, both on futexes. All zero is the initial state of each, and neither needs
 * destroying. They work on any thread, whether it started here or came in by a call.
 */
#pragma once

#include <chcore/syscall.h>

/* Not recursive. A wait for it is never cancelled, so hold it only over work that will end. */
struct lock {
    uint32_t state;
};

enum {
    LOCK_FREE = 0,
    LOCK_HELD = 1,
    LOCK_CONTENDED = LOCK_HELD | 2,
};

/* The slow halves of the functions below. lock_wait gives 0 with the lock held, or -ETIMEDOUT. */
int lock_wait(struct lock *lock, deadline_t deadline);
void lock_wake(struct lock *lock);

static inline bool lock_try(struct lock *lock)
{
    bool was_held;

    /* gcc does not reliably make this one instruction of __atomic_fetch_or. */
    __asm__ volatile("lock btsl $0, %0" : "+m"(lock->state), "=@ccc"(was_held) : : "memory");
    return !was_held;
}

static inline void lock_acquire(struct lock *lock)
{
    if (__builtin_expect(!lock_try(lock), 0))
        lock_wait(lock, DEADLINE_NEVER);
}

/* It may touch the lock after another thread has taken it, so the lock must outlive the call. */
static inline void lock_release(struct lock *lock)
{
    if (__builtin_expect(__atomic_sub_fetch(&lock->state, 1, __ATOMIC_RELEASE) != LOCK_FREE, 0))
        lock_wake(lock);
}

/* A condition variable. Change the condition under the lock; signal with or without it. */
struct event {
    uint32_t sequence;
    uint32_t waiters;
};

/*
 * Releases `lock`, waits, and holds `lock` again whatever the result: 0 (perhaps spuriously, so
 * loop), -ETIMEDOUT, or -ECANCELED when the thread is serving a client that has gone. The event
 * must outlive the call.
 */
int event_wait(struct event *event, struct lock *lock, deadline_t deadline);

/*
 * For a handler's wait that its client's signals may end. It can also give -EINTR, which the
 * handler should answer with, having changed nothing: the client may then make the call again.
 */
int event_wait_interruptibly(struct event *event, struct lock *lock, deadline_t deadline);

void event_wake(struct event *event, uint32_t most);

/* With nobody waiting, these two cost one comparison. */
static inline void event_signal(struct event *event)
{
    if (__atomic_load_n(&event->waiters, __ATOMIC_RELAXED))
        event_wake(event, 1);
}

static inline void event_broadcast(struct event *event)
{
    if (__atomic_load_n(&event->waiters, __ATOMIC_RELAXED))
        event_wake(event, UINT32_MAX);
}

/* The deadline `ns` from now; DEADLINE_NEVER if that is beyond the clock. */
static inline deadline_t deadline_after(uint64_t ns)
{
    deadline_t deadline;
    return __builtin_add_overflow(clock_now(), ns, &deadline) ? DEADLINE_NEVER : deadline;
}
