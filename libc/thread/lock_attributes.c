/*
 * The attributes of mutexes, conditions, read-write locks and barriers. None holds a resource.
 *
 * The kernel knows a futex by its frame, and an owner's number is unique in the system. So any of
 * these objects works across processes if it lies in shared memory, whatever its attributes say.
 */
#include <pthread.h>

#include "thread/scheduling.h"

static int set_if(bool is_valid, int *attribute, int value)
{
    if (!is_valid)
        return EINVAL;
    *attribute = value;
    return 0;
}

#define COMMON_CALLS(kind)                                                                     \
    int pthread_##kind##_init(pthread_##kind##_t *attributes)                                  \
    {                                                                                          \
        *attributes = (pthread_##kind##_t){0};                                                 \
        return 0;                                                                              \
    }                                                                                          \
    int pthread_##kind##_destroy(pthread_##kind##_t *attributes)                               \
    {                                                                                          \
        return attributes ? pthread_##kind##_init(attributes) : EINVAL;                        \
    }                                                                                          \
    int pthread_##kind##_setpshared(pthread_##kind##_t *attributes, int sharing)               \
    {                                                                                          \
        return set_if(sharing == PTHREAD_PROCESS_PRIVATE || sharing == PTHREAD_PROCESS_SHARED, \
                      &attributes->__sharing, sharing);                                        \
    }                                                                                          \
    int pthread_##kind##_getpshared(const pthread_##kind##_t *attributes, int *sharing)        \
    {                                                                                          \
        *sharing = attributes->__sharing;                                                      \
        return 0;                                                                              \
    }

COMMON_CALLS(mutexattr)
COMMON_CALLS(condattr)
COMMON_CALLS(rwlockattr)
COMMON_CALLS(barrierattr)

int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int type)
{
    return set_if(type >= PTHREAD_MUTEX_NORMAL && type <= PTHREAD_MUTEX_ERRORCHECK,
                  &attributes->__type, type);
}

int pthread_mutexattr_gettype(const pthread_mutexattr_t *attributes, int *type)
{
    *type = attributes->__type;
    return 0;
}

int pthread_mutexattr_setprotocol(pthread_mutexattr_t *attributes, int protocol)
{
    return set_if(protocol >= PTHREAD_PRIO_NONE && protocol <= PTHREAD_PRIO_PROTECT,
                  &attributes->__protocol, protocol);
}

int pthread_mutexattr_getprotocol(const pthread_mutexattr_t *attributes, int *protocol)
{
    *protocol = attributes->__protocol;
    return 0;
}

int pthread_mutexattr_setprioceiling(pthread_mutexattr_t *attributes, int ceiling)
{
    return set_if(is_priority(SCHED_FIFO, ceiling), &attributes->__ceiling, ceiling);
}

int pthread_mutexattr_getprioceiling(const pthread_mutexattr_t *attributes, int *ceiling)
{
    *ceiling = attributes->__ceiling ? attributes->__ceiling : least_priority(SCHED_FIFO);
    return 0;
}

int pthread_condattr_setclock(pthread_condattr_t *attributes, clockid_t clock)
{
    return set_if(clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC, &attributes->__monotonic,
                  clock == CLOCK_MONOTONIC);
}

int pthread_condattr_getclock(const pthread_condattr_t *attributes, clockid_t *clock)
{
    *clock = attributes->__monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME;
    return 0;
}
