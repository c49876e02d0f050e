/* Asking a thread to end. thread/cancel.h says where it then does. */
#include "thread/cancel.h"

#include "base/local.h"
#include "thread/record.h"

/* Naming this brings the cancellation points into the program. */
extern const char cancel_points;

/*
 * The one place where a cancellation reaches a thread that is not about to look for it. The thread
 * should leave its wait with EINTR, after which the cancellation point acts, or call cancel_if_due
 * at once if its type is asynchronous. Nothing can interrupt a thread, so only a join is woken.
 */
static void interrupt(pthread_t thread __unused)
{
    event_broadcast(&threads_changed);
}

void cancel_if_due(void)
{
    const struct thread_local_state *local = thread_local_state();

    if ((local->self || local->is_main) && !local->cancel_is_disabled &&
        __atomic_load_n(&pthread_self()->is_cancelled, __ATOMIC_SEQ_CST))
        pthread_exit(PTHREAD_CANCELED);
}

int pthread_cancel(pthread_t thread)
{
    __asm__("" : : "r"(&cancel_points));
    if (!thread_enter(thread))
        return ESRCH;
    __atomic_store_n(&thread->is_cancelled, true, __ATOMIC_SEQ_CST);
    if (!thread->finished && thread != pthread_self())
        interrupt(thread);
    lock_release(&threads_lock);
    if (thread_local_state()->cancel_is_asynchronous)
        cancel_if_due();
    return 0;
}
