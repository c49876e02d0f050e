/* A thread's name, its clock, and where its stack is. */
#include <string.h>

#include "base/local.h"
#include "system/clock.h"
#include "thread/record.h"
#include "thread/stack.h"

int pthread_setname_np(pthread_t thread, const char *name)
{
    if (strlen(name) >= THREAD_NAME_BYTES)
        return ERANGE;
    if (!thread_enter(thread))
        return ESRCH;
    strlcpy(thread->name, name, sizeof(thread->name));
    lock_release(&threads_lock);
    return 0;
}

int pthread_getname_np(pthread_t thread, char *name, size_t size)
{
    if (!thread_enter(thread))
        return ESRCH;
    size_t length = strlcpy(name, thread->name, size);
    lock_release(&threads_lock);
    return length < size ? 0 : ERANGE;
}

/* Gives 0 for a thread that has no record, unless that is the caller. */
static uintptr_t area_of(pthread_t thread)
{
    uintptr_t area = thread == pthread_self() ? thread_area() : 0;

    while (!area && thread_enter(thread)) {
        area = thread->start ? __atomic_load_n(&thread->area, __ATOMIC_RELAXED) : main_thread_area;
        lock_release(&threads_lock);
        if (!area)
            usys_yield(); /* a new thread learns its area only when it runs */
    }
    return area;
}

int pthread_getcpuclockid(pthread_t thread, clockid_t *clock)
{
    uintptr_t area = area_of(thread);

    if (area)
        *clock = cpu_clock_of(CLOCK_THREAD_CPUTIME_ID, area);
    return area ? 0 : ESRCH;
}

int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    uintptr_t area = area_of(thread);

    pthread_attr_init(attributes);
    if (thread_enter(thread)) {
        attributes->__detach_state = thread->detached;
        attributes->__stack_address = thread->stack;
        attributes->__stack_size = thread->stack_size;
        lock_release(&threads_lock);
    }
    attributes->__guard_size = 0;
    if (!attributes->__stack_address) {
        attributes->__stack_address = (void *)(area + AREA_RECORD - attributes->__stack_size);
        attributes->__guard_size = AREA_RECORD - stack_bytes_for(attributes->__stack_size);
    }
    return area ? 0 : ESRCH;
}
