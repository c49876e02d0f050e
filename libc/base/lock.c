#include <chcore/lock.h>

int lock_wait(struct lock *lock, deadline_t deadline)
{
    /* Whoever takes the lock here leaves it marked, since other waiters may remain. */
    while (__atomic_exchange_n(&lock->state, LOCK_CONTENDED, __ATOMIC_ACQUIRE) & LOCK_HELD) {
        if (usys_futex_wait(&lock->state, LOCK_CONTENDED, deadline, 0) == -ETIMEDOUT)
            return -ETIMEDOUT;
    }
    return 0;
}

void lock_wake(struct lock *lock)
{
    uint32_t only_marked = LOCK_CONTENDED - LOCK_HELD;

    /* The lock is free already, so another thread may have taken it. Then the mark stays too. */
    __atomic_compare_exchange_n(&lock->state, &only_marked, LOCK_FREE, false, __ATOMIC_RELAXED,
                                __ATOMIC_RELAXED);
    usys_futex_wake(&lock->state, 1);
}

static inline int wait_with(struct event *event, struct lock *lock, deadline_t deadline,
                            uint32_t flags)
{
    __atomic_add_fetch(&event->waiters, 1, __ATOMIC_SEQ_CST);
    uint32_t sequence = __atomic_load_n(&event->sequence, __ATOMIC_SEQ_CST);

    lock_release(lock);
    long result = usys_futex_wait(&event->sequence, sequence, deadline, flags);
    /* The last touch of the event, before waiting for the lock: see pthread_cond_destroy. */
    __atomic_sub_fetch(&event->waiters, 1, __ATOMIC_RELEASE);
    lock_acquire(lock);
    if (result == -EINTR && flags & FUTEX_INTERRUPTIBLE)
        return -EINTR;
    return result == -ETIMEDOUT || result == -ECANCELED ? (int)result : 0;
}

int event_wait(struct event *event, struct lock *lock, deadline_t deadline)
{
    return wait_with(event, lock, deadline, FUTEX_CANCELLABLE);
}

int event_wait_interruptibly(struct event *event, struct lock *lock, deadline_t deadline)
{
    return wait_with(event, lock, deadline, FUTEX_CANCELLABLE | FUTEX_INTERRUPTIBLE);
}

void event_wake(struct event *event, uint32_t most)
{
    __atomic_add_fetch(&event->sequence, 1, __ATOMIC_SEQ_CST);
    usys_futex_wake(&event->sequence, most);
}
