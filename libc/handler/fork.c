/* What fork and exec do with signals. procmgr passes on what is ignored. */
#include "handler/state.h"

#include "ipc/procmgr.h"

const char fork_hooks;

void signals_freeze(bool freezes)
{
    if (freezes)
        lock_acquire(&signals.lock);
    else
        lock_release(&signals.lock);
}

/* The child has the actions and this thread's mask, and nothing pending. */
long signals_after_fork(void)
{
    struct receiver *self = receiver_self();

    signals.lock = (struct lock){LOCK_HELD};
    signals.threads = self;
    self->next = NULL;
    self->is_listed = self->has_started = true;
    self->index = (uint32_t)usys_upcall_accept((uintptr_t)signals_upcall);
    pending_drop(SIGNALS_ALL);
    long result = listener_restart();
    lock_release(&signals.lock);
    return result;
}

void signals_hand_back(void)
{
    siginfo_t info;

    while (pending_take(receiver_self(), SIGNALS_ALL, &info)) {
        struct procmgr_sending request = {(int32_t)process_page()->pid, info.si_signo,
                                          info.si_code == SI_QUEUE ? SI_QUEUE : SI_USER,
                                          (uintptr_t)info.si_value.sival_ptr};
        (void)PROCMGR_CALL(send_signal, &request, NULL, NULL);
    }
}
