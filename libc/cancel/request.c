/* Asking a thread to end. thread/cancel.h says where it then does. */
#include "handler/state.h"

#include "base/local.h"
#include "thread/cancel.h"
#include "thread/record.h"

/* The caller may hold signals, but has no lock of the library's. */
void cancel_if_due(void)
{
    const struct thread_local_state *local = thread_local_state();

    if ((local->self || local->is_main) && !local->cancel_is_disabled &&
        __atomic_load_n(&pthread_self()->is_cancelled, __ATOMIC_SEQ_CST)) {
        upcall_words()->is_held = false;
        pthread_exit(PTHREAD_CANCELED);
    }
}

/*
 * The thread is interrupted as for a signal. If it was waiting at a point, that point then acts;
 * and if its type is asynchronous, the upcall does. Signals are held so that the caller is not
 * itself cancelled with a lock.
 */
int pthread_cancel(pthread_t thread)
{
    uint32_t was_held = signals_hold();
    bool exists = thread_enter(thread);

    if (exists) {
        __atomic_store_n(&thread->is_cancelled, true, __ATOMIC_SEQ_CST);
        event_broadcast(&threads_changed); /* it may be waiting for a thread */
        signals_enter();
        receiver_interrupt(&thread->receiver);
        lock_release(&signals.lock);
        lock_release(&threads_lock);
    }
    signals_release(was_held);
    return exists ? 0 : ESRCH;
}
