/* A thread's own side of cancellation: whether it allows it, and what is to be undone then. */
#include <errno.h>

#include "base/local.h"
#include "thread/cancel.h"

_Static_assert(PTHREAD_CANCEL_DISABLE == true && PTHREAD_CANCEL_ASYNCHRONOUS == true,
               "each setting is kept as a bool");

static int change(bool *setting, int value, int *old)
{
    if (value != false && value != true)
        return EINVAL;
    if (old)
        *old = *setting;
    __atomic_store_n(setting, value, __ATOMIC_SEQ_CST);
    if (thread_local_state()->cancel_is_asynchronous)
        cancellation_point();
    return 0;
}

int pthread_setcancelstate(int state, int *old)
{
    return change(&thread_local_state()->cancel_is_disabled, state, old);
}

int pthread_setcanceltype(int type, int *old)
{
    return change(&thread_local_state()->cancel_is_asynchronous, type, old);
}

void pthread_testcancel(void)
{
    cancellation_point();
}

void __pthread_cleanup_push(struct __pthread_cleanup *entry, void (*handler)(void *),
                            void *argument)
{
    struct thread_local_state *local = thread_local_state();

    *entry = (struct __pthread_cleanup){handler, argument, local->cleanups};
    /* An asynchronous cancellation must not find half an entry. */
    __atomic_store_n(&local->cleanups, entry, __ATOMIC_RELEASE);
}

void __pthread_cleanup_pop(struct __pthread_cleanup *entry, int runs)
{
    thread_local_state()->cleanups = entry->__next;
    if (runs)
        entry->__handler(entry->__argument);
}
