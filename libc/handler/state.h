/*
 * The signals of a program that has handlers or masks: its actions, its threads, and what is
 * pending. Signals from outside come through procmgr, and the kernel only interrupts a thread.
 */
#pragma once

#include <chcore/lock.h>
#include <chcore/proto/signal.h>

#include "base/receiver.h"
#include "signal/hold.h"

/* All of it is under the lock, which is never held while a handler runs. */
struct signal_state {
    struct lock lock;
    struct sigaction actions[NSIG];
    struct receiver *threads; /* the oldest first */
    sigset_t pending;         /* for whichever thread takes it first */
};

extern struct signal_state signals;

/* Holds signals back and takes the lock; and the reverse, which runs the handlers that are due. */
uint32_t signals_enter(void);
void signals_leave(uint32_t was_held);

/* threads.c. */
struct receiver *receiver_self(void);

/* The rest need the lock. Makes the thread look at what is pending, and ends its wait. */
void receiver_interrupt(struct receiver *thread);

/* pending.c. A `thread` of NULL is the process. EAGAIN: a queued signal has found no room. */
long pending_add(struct receiver *thread, const siginfo_t *info);
/* Takes the lowest of `wanted` that is pending for this thread. */
bool pending_take(struct receiver *self, sigset_t wanted, siginfo_t *info);
sigset_t pending_for(const struct receiver *self);
void pending_drop(sigset_t set);
void pending_drop_thread(struct receiver *thread);
/* Finds other threads for those of `set` that the process has pending. */
void pending_pass_on(sigset_t set);
bool pending_has_room(void);

/* mask.c. It cannot fail for signals that have been routed here before. */
long mask_set(struct receiver *self, sigset_t mask);

/* listener.c. From now on these signals must come here. The second also tells of changed actions.
 */
long procmgr_route(sigset_t set);
long procmgr_tell_actions(sigset_t more);
long listener_restart(void);
void take_default_action(int number);
/* Takes over what the process was started with, and takes the lock itself. */
void listener_inherit(struct receiver *self);

/* What a call that a signal has interrupted needs to know, in rising order of weight. */
enum delivery {
    DELIVERED_NOTHING,
    DELIVERED_RESTARTING, /* every handler that ran has SA_RESTART */
    DELIVERED_INTERRUPTING,
};

/* deliver.c. With signals held and without the lock: takes the action of all that can be taken. */
enum delivery signals_deliver(void);
_Noreturn void signals_upcall(struct upcall_frame *frame);

/* stack.c. Calls the handler, on the alternate stack if it wants that. */
void stack_run_handler(const struct sigaction *action, siginfo_t *info, ucontext_t *context);
/* Calls `function` with the kernel's frame, after moving that if it is in the way. */
void stack_run_upcall(void (*function)(struct upcall_frame *), struct upcall_frame *frame);
bool stack_is_spare(uintptr_t pointer);
stack_t stack_describe(uintptr_t pointer);
