/* The attribute objects of threads, mutexes and conditions. None holds a resource. */
#include <errno.h>
#include <limits.h>
#include <pthread.h>

#include <uapi/layout.h>

int pthread_attr_init(pthread_attr_t *attributes)
{
    attributes->__detach_state = PTHREAD_CREATE_JOINABLE;
    return 0;
}

int pthread_attr_destroy(pthread_attr_t *attributes)
{
    return pthread_attr_init(attributes);
}

int pthread_attr_setdetachstate(pthread_attr_t *attributes, int state)
{
    if (state != PTHREAD_CREATE_JOINABLE && state != PTHREAD_CREATE_DETACHED)
        return EINVAL;
    attributes->__detach_state = state;
    return 0;
}

int pthread_attr_getdetachstate(const pthread_attr_t *attributes, int *state)
{
    *state = attributes->__detach_state;
    return 0;
}

int pthread_attr_setstacksize(pthread_attr_t *attributes __unused, size_t size)
{
    return size < PTHREAD_STACK_MIN || size > AREA_STACK_BYTES ? EINVAL : 0;
}

int pthread_attr_getstacksize(const pthread_attr_t *attributes __unused, size_t *size)
{
    *size = AREA_STACK_BYTES;
    return 0;
}

int pthread_mutexattr_init(pthread_mutexattr_t *attributes)
{
    attributes->__type = PTHREAD_MUTEX_DEFAULT;
    return 0;
}

int pthread_mutexattr_destroy(pthread_mutexattr_t *attributes)
{
    return pthread_mutexattr_init(attributes);
}

int pthread_mutexattr_settype(pthread_mutexattr_t *attributes, int type)
{
    if (type < PTHREAD_MUTEX_NORMAL || type > PTHREAD_MUTEX_ERRORCHECK)
        return EINVAL;
    attributes->__type = type;
    return 0;
}

int pthread_mutexattr_gettype(const pthread_mutexattr_t *attributes, int *type)
{
    *type = attributes->__type;
    return 0;
}

int pthread_condattr_init(pthread_condattr_t *attributes)
{
    attributes->__monotonic = 0;
    return 0;
}

int pthread_condattr_destroy(pthread_condattr_t *attributes)
{
    return pthread_condattr_init(attributes);
}

int pthread_condattr_setclock(pthread_condattr_t *attributes, clockid_t clock)
{
    if (clock != CLOCK_REALTIME && clock != CLOCK_MONOTONIC)
        return EINVAL;
    attributes->__monotonic = clock == CLOCK_MONOTONIC;
    return 0;
}
