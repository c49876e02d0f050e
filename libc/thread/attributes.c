/* The attributes of a thread. They hold no resource, and pthread_create checks them together. */
#include <limits.h>
#include <pthread.h>

#include "thread/scheduling.h"
#include "thread/stack.h"

int pthread_attr_init(pthread_attr_t *attributes)
{
    *attributes = (pthread_attr_t){.__stack_size = AREA_STACK_BYTES, .__guard_size = PAGE_BYTES};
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

int pthread_attr_setstacksize(pthread_attr_t *attributes, size_t size)
{
    if (size < PTHREAD_STACK_MIN || size > MOST_STACK_BYTES)
        return EINVAL;
    attributes->__stack_size = size;
    return 0;
}

int pthread_attr_getstacksize(const pthread_attr_t *attributes, size_t *size)
{
    *size = attributes->__stack_size;
    return 0;
}

int pthread_attr_getstack(const pthread_attr_t *attributes, void **address, size_t *size)
{
    *address = attributes->__stack_address;
    *size = attributes->__stack_size;
    return 0;
}

int pthread_attr_setguardsize(pthread_attr_t *attributes, size_t size)
{
    if (size > AREA_RECORD - AREA_STACK_BYTES)
        return EINVAL;
    attributes->__guard_size = size;
    return 0;
}

int pthread_attr_getguardsize(const pthread_attr_t *attributes, size_t *size)
{
    *size = attributes->__guard_size;
    return 0;
}

/* The kernel schedules every thread, so all compete across the system. */
int pthread_attr_setscope(pthread_attr_t *attributes __unused, int scope)
{
    if (scope == PTHREAD_SCOPE_SYSTEM)
        return 0;
    return scope == PTHREAD_SCOPE_PROCESS ? ENOTSUP : EINVAL;
}

int pthread_attr_getscope(const pthread_attr_t *attributes __unused, int *scope)
{
    *scope = PTHREAD_SCOPE_SYSTEM;
    return 0;
}

int pthread_attr_setinheritsched(pthread_attr_t *attributes, int source)
{
    if (source != PTHREAD_INHERIT_SCHED && source != PTHREAD_EXPLICIT_SCHED)
        return EINVAL;
    attributes->__scheduling_source = source;
    return 0;
}

int pthread_attr_getinheritsched(const pthread_attr_t *attributes, int *source)
{
    *source = attributes->__scheduling_source;
    return 0;
}

int pthread_attr_setschedpolicy(pthread_attr_t *attributes, int policy)
{
    if (!is_policy(policy))
        return EINVAL;
    attributes->__policy = policy;
    return 0;
}

int pthread_attr_getschedpolicy(const pthread_attr_t *attributes, int *policy)
{
    *policy = attributes->__policy;
    return 0;
}

int pthread_attr_setschedparam(pthread_attr_t *attributes, const struct sched_param *parameters)
{
    if (!is_priority(attributes->__policy, parameters->sched_priority))
        return EINVAL;
    attributes->__priority = parameters->sched_priority;
    return 0;
}

int pthread_attr_getschedparam(const pthread_attr_t *attributes, struct sched_param *parameters)
{
    *parameters = (struct sched_param){attributes->__priority};
    return 0;
}
