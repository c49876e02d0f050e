/*
 * Semaphores. One word has the value and the waiters, so a post takes no lock and touches the
 * semaphore once: a signal's handler may post, and the thread that it wakes may free it.
 */
#include "thread/semaphore.h"

#include <limits.h>

#include <chcore/posix.h>

#include "system/clock.h"

#define ONE_WAITER (1ULL << 32)

static const uint32_t *value_of(const sem_t *semaphore)
{
    return (const uint32_t *)&semaphore->__state;
}

static uint64_t state_of(const sem_t *semaphore)
{
    return __atomic_load_n(&semaphore->__state, __ATOMIC_RELAXED);
}

static int outcome(long result)
{
    return result < 0 ? (int)posix_failure(result) : 0;
}

/* The kernel knows a futex by its frame, so any semaphore in shared memory is shared. */
int sem_init(sem_t *semaphore, int is_shared __unused, unsigned value)
{
    if (value > SEM_VALUE_MAX)
        return outcome(-EINVAL);
    *semaphore = (sem_t){.__state = value};
    return 0;
}

int sem_destroy(sem_t *semaphore)
{
    return outcome(semaphore->__is_named ? -EINVAL : 0);
}

int sem_getvalue(sem_t *semaphore, int *value)
{
    long result = semaphore->__is_named ? named_semaphore_add(semaphore, 0, DEADLINE_NOW)
                                        : (uint32_t)state_of(semaphore);

    if (result >= 0)
        *value = (int)result;
    return outcome(result);
}

int sem_post(sem_t *semaphore)
{
    uint64_t state = state_of(semaphore);

    if (semaphore->__is_named)
        return outcome(named_semaphore_add(semaphore, 1, DEADLINE_NOW));
    do {
        if ((uint32_t)state == SEM_VALUE_MAX)
            return outcome(-EOVERFLOW);
    } while (!__atomic_compare_exchange_n(&semaphore->__state, &state, state + 1, false,
                                          __ATOMIC_RELEASE, __ATOMIC_RELAXED));
    if (state >= ONE_WAITER)
        usys_futex_wake(value_of(semaphore), 1);
    return 0;
}

static bool take(sem_t *semaphore)
{
    uint64_t state = state_of(semaphore);

    while ((uint32_t)state) {
        if (__atomic_compare_exchange_n(&semaphore->__state, &state, state - 1, false,
                                        __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            return true;
    }
    return false;
}

static long take_by(sem_t *semaphore, deadline_t deadline)
{
    long result = 0;

    if (semaphore->__is_named)
        return named_semaphore_add(semaphore, -1, deadline);
    if (take(semaphore))
        return 0;
    if (deadline == DEADLINE_NOW)
        return -ETIMEDOUT;
    __atomic_add_fetch(&semaphore->__state, ONE_WAITER, __ATOMIC_SEQ_CST);
    while (result == 0 && !take(semaphore)) {
        result = usys_futex_wait(value_of(semaphore), 0, deadline, FUTEX_CANCELLABLE);
        result = result == -EAGAIN ? 0 : result;
    }
    __atomic_sub_fetch(&semaphore->__state, ONE_WAITER, __ATOMIC_RELEASE);
    return result;
}

int sem_wait(sem_t *semaphore)
{
    return outcome(take_by(semaphore, DEADLINE_NEVER));
}

int sem_trywait(sem_t *semaphore)
{
    long result = take_by(semaphore, DEADLINE_NOW);

    return outcome(result == -ETIMEDOUT ? -EAGAIN : result);
}

/* A time that is not valid matters only if there would be a wait. */
int sem_timedwait(sem_t *semaphore, const struct timespec *until)
{
    deadline_t deadline = DEADLINE_NOW;
    bool is_valid = deadline_at(CLOCK_REALTIME, until, &deadline);
    long result = take_by(semaphore, deadline);

    return outcome(result == -ETIMEDOUT && !is_valid ? -EINVAL : result);
}
