/* Barriers. One word counts both arrivals and rounds, so extra threads wait for the next round. */
#include <limits.h>
#include <pthread.h>

#include <chcore/lock.h>

/* The low half of the state is the round, which the waiters sleep on. */
#define ONE_ARRIVAL (1ULL << 32)

static const uint32_t *round_of(const pthread_barrier_t *barrier)
{
    return (const uint32_t *)&barrier->__state;
}

int pthread_barrier_init(pthread_barrier_t *barrier,
                         const pthread_barrierattr_t *attributes __unused, unsigned count)
{
    if (!count || count > INT_MAX)
        return EINVAL;
    *barrier = (pthread_barrier_t){.__count = count};
    return 0;
}

/* The first thread to leave may free the barrier, so let the others get clear of it. */
int pthread_barrier_destroy(pthread_barrier_t *barrier)
{
    while (__atomic_load_n(&barrier->__inside, __ATOMIC_ACQUIRE)) {
        if (__atomic_load_n(&barrier->__state, __ATOMIC_RELAXED) >= ONE_ARRIVAL)
            return EBUSY;
        usys_yield();
    }
    return 0;
}

int pthread_barrier_wait(pthread_barrier_t *barrier)
{
    uint64_t state = __atomic_load_n(&barrier->__state, __ATOMIC_RELAXED);
    bool is_last;

    __atomic_add_fetch(&barrier->__inside, 1, __ATOMIC_RELAXED);
    do
        is_last = state / ONE_ARRIVAL + 1 == barrier->__count;
    while (!__atomic_compare_exchange_n(&barrier->__state, &state,
                                        is_last ? (uint32_t)(state + 1) : state + ONE_ARRIVAL,
                                        false, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED));
    if (is_last)
        usys_futex_wake(round_of(barrier), UINT32_MAX);
    while ((uint32_t)__atomic_load_n(&barrier->__state, __ATOMIC_ACQUIRE) == (uint32_t)state)
        usys_futex_wait(round_of(barrier), (uint32_t)state, DEADLINE_NEVER, 0);
    __atomic_sub_fetch(&barrier->__inside, 1, __ATOMIC_RELEASE);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}
