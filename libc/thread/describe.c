/* Linux's calls that tell a thread's name and where its stack is. */
#include <string.h>

#include "base/local.h"
#include "thread/record.h"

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

int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    uintptr_t area = thread == pthread_self() ? thread_area() : 0;

    pthread_attr_init(attributes);
    /* A new thread learns its area only when it runs. */
    while (thread_enter(thread)) {
        attributes->__detach_state = thread->detached;
        if (!area && !thread->start)
            area = main_thread_area;
        area = area ? area : __atomic_load_n(&thread->area, __ATOMIC_RELAXED);
        lock_release(&threads_lock);
        if (area)
            break;
        usys_yield();
    }
    attributes->__stack_address = (void *)(area + AREA_RECORD - AREA_STACK_BYTES);
    attributes->__guard_size = AREA_RECORD - AREA_STACK_BYTES;
    return area ? 0 : ESRCH;
}
