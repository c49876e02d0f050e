/*
 * Read-write locks. Readers go first, as on Linux, since a thread may hold a read lock twice. One
 * word has the whole state, so an unlock touches the lock once and the next owner may free it.
 */
#include <chcore/lock.h>

#include "system/clock.h"
#include "thread/owner.h"

#define HAS_WAITERS (1U << 31)
#define HOLDERS (HAS_WAITERS - 1) /* the number of readers, or WRITER */
#define WRITER HOLDERS

static bool change(pthread_rwlock_t *lock, uint32_t from, uint32_t to)
{
    return __atomic_compare_exchange_n(&lock->__state, &from, to, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_RELAXED);
}

static uint32_t state_of(const pthread_rwlock_t *lock)
{
    return __atomic_load_n(&lock->__state, __ATOMIC_RELAXED);
}

static bool is_writing(const pthread_rwlock_t *lock)
{
    return __atomic_load_n(&lock->__writer, __ATOMIC_RELAXED) == owner_self();
}

static bool shuts_out(uint32_t state, bool writes)
{
    return writes ? state & HOLDERS : (state & HOLDERS) == WRITER;
}

static int try(pthread_rwlock_t *lock, bool writes)
{
    uint32_t state;

    do {
        state = state_of(lock);
        if (shuts_out(state, writes))
            return EBUSY;
        if ((state & HOLDERS) == WRITER - 1)
            return EAGAIN;
    } while (!change(lock, state, state + (writes ? WRITER : 1)));
    if (writes)
        __atomic_store_n(&lock->__writer, owner_self(), __ATOMIC_RELAXED);
    return 0;
}

/* `until` may be NULL. */
static int take(pthread_rwlock_t *lock, bool writes, const struct timespec *until)
{
    deadline_t deadline = DEADLINE_NEVER;
    int error;

    while ((error = try(lock, writes)) == EBUSY) {
        uint32_t state = state_of(lock);

        if (is_writing(lock))
            return EDEADLK;
        if (until && !deadline_at(CLOCK_REALTIME, until, &deadline))
            return EINVAL;
        if (shuts_out(state, writes) && change(lock, state, state | HAS_WAITERS) &&
            usys_futex_wait(&lock->__state, state | HAS_WAITERS, deadline, 0) == -ETIMEDOUT)
            return ETIMEDOUT;
    }
    return error;
}

int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes __unused)
{
    *lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    return 0;
}

int pthread_rwlock_destroy(pthread_rwlock_t *lock)
{
    return state_of(lock) & HOLDERS ? EBUSY : 0;
}

int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
    return take(lock, false, NULL);
}

int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
    return take(lock, true, NULL);
}

int pthread_rwlock_tryrdlock(pthread_rwlock_t *lock)
{
    return try(lock, false);
}

int pthread_rwlock_trywrlock(pthread_rwlock_t *lock)
{
    return try(lock, true);
}

int pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *until)
{
    return take(lock, false, until);
}

int pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *until)
{
    return take(lock, true, until);
}

int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
    bool writes = owner_may_unlock(__atomic_load_n(&lock->__writer, __ATOMIC_RELAXED));
    uint32_t state, next;

    if (writes)
        __atomic_store_n(&lock->__writer, 0, __ATOMIC_RELAXED);
    do {
        state = state_of(lock);
        uint32_t holders = state & HOLDERS;
        if (!holders || (holders == WRITER) != writes)
            return EPERM;
        next = writes || holders == 1 ? 0 : state - 1;
    } while (!change(lock, state, next));
    if (!next && state & HAS_WAITERS)
        usys_futex_wake(&lock->__state, UINT32_MAX);
    return 0;
}
