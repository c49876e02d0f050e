/*
 * Upcalls, and stopped processes. The kernel knows no signals: only that a thread has something due
 * at its home, or has faulted there. It saves the thread's state on the thread's own stack, and
 * sends it to an entry that it has named.
 *
 * Both happen as a thread is resumed at home, outside any gate. A gate brings a thread home without
 * the kernel, so one that is in a server gets a return address that faults: SLOT_DIVERSION.
 */
#pragma once

#include <object/thread.h>

/* These three do what the system calls of the same names say. */
void upcall_raise(struct thread *thread);
long upcall_return(const struct upcall_frame *frame);
void cap_group_stop(struct cap_group *group, bool is_stopped);

/* For a fault of the current thread outside any gate. False if the fault is to be fatal. */
bool upcall_takes_fault(uintptr_t address);

/* Whether the thread must stop, or take an upcall, before it runs at home. */
static inline bool upcall_is_pending(const struct thread *thread)
{
    bool is_stopped = thread->home->is_stopped;

    return (thread->upcall.entry || is_stopped) && cap_group_is_alive(thread->home) &&
           (is_stopped || thread->upcall.has_faulted ||
            (upcall_words(thread)->is_due && !upcall_words(thread)->is_held));
}

/*
 * For such a thread if it is current, at a safe point, just before it runs. True if this has done
 * anything, after which the CPU needs a safe point again and may have no thread.
 */
bool upcall_intervenes(struct thread *thread);
