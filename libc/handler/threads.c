/* The threads that take signals, and how the folder starts. */
#include "handler/state.h"

#include <chcore/posix.h>

#include "base/local.h"
#include "thread/record.h"

#define STACK_UNDER_LOCK 2048

struct signal_state signals;

/* Naming these brings the guards, and the hooks of two more files, into the program. */
extern const char guards, fork_hooks, system_hooks;

/* A stack that is to overflow must do so first, since the fault's handler needs the lock. */
uint32_t signals_enter(void)
{
    __asm__ volatile("cmpb $0, %c0(%%rsp)" : : "i"(-STACK_UNDER_LOCK) : "cc");
    uint32_t was_held = signals_hold();
    lock_acquire(&signals.lock);
    return was_held;
}

void signals_leave(uint32_t was_held)
{
    lock_release(&signals.lock);
    signals_release(was_held);
}

struct receiver *receiver_self(void)
{
    struct thread_local_state *local = thread_local_state();

    return local->self || local->is_main ? &pthread_self()->receiver : &local->receiver;
}

void receiver_interrupt(struct receiver *thread)
{
    if (thread == receiver_self())
        upcall_words()->is_due = true;
    else if (thread->has_started)
        usys_upcall_raise(thread->index);
}

static struct receiver **link_to(const struct receiver *thread)
{
    struct receiver **link = &signals.threads;

    while (*link && *link != thread)
        link = &(*link)->next;
    return link;
}

void signals_add_thread(pthread_t thread)
{
    uint32_t was_held = signals_enter();

    thread->receiver = (struct receiver){.mask = receiver_self()->mask, .is_listed = true};
    *link_to(NULL) = &thread->receiver;
    signals_leave(was_held);
}

/* Whatever was meant for it before now, a cancellation too, found no thread to interrupt. */
void signals_start_thread(pthread_t self)
{
    uint32_t was_held = signals_enter();

    self->receiver.index = (uint32_t)usys_upcall_accept((uintptr_t)signals_upcall);
    self->receiver.has_started = true;
    upcall_words()->is_due = true;
    signals_leave(was_held);
}

void signals_remove_thread(pthread_t thread)
{
    struct receiver *receiver = &thread->receiver;
    uint32_t was_held = signals_enter();

    *link_to(receiver) = receiver->next;
    pending_drop_thread(receiver);
    *receiver = (struct receiver){.mask = SIGNALS_CATCHABLE};
    pending_pass_on(SIGNALS_ALL);
    signals_leave(was_held);
}

static int send_to(struct receiver *thread, int number, bool must_be_listed)
{
    siginfo_t info = {.si_signo = number, .si_code = SI_USER, .si_pid = (pid_t)process_page()->pid};
    long result = 0;

    if (number && !is_signal(number))
        return EINVAL;
    uint32_t was_held = signals_enter();
    if (must_be_listed && !*link_to(thread))
        result = -ESRCH;
    else if (number)
        result = pending_add(thread, &info);
    signals_leave(was_held);
    return (int)-result;
}

int signals_raise(int number)
{
    return (int)posix_result(-send_to(receiver_self(), number, false));
}

void signals_raise_if_expected(int number)
{
    if (signals.actions[number].sa_handler != SIG_DFL || receiver_self()->mask & SIGNAL_BIT(number))
        send_to(receiver_self(), number, false);
}

/* Nothing of `thread` is read unless it is on the list, since it may have been joined. */
int pthread_kill(pthread_t thread, int number)
{
    if (thread == pthread_self())
        return send_to(receiver_self(), number, false);
    return send_to((void *)((uintptr_t)thread + offsetof(struct __pthread, receiver)), number,
                   true);
}

/* Before the program's own constructors, which may set actions or make threads. */
static void start(void)
{
    pthread_t self = pthread_self();

    __asm__("" : : "r"(&guards), "r"(&fork_hooks), "r"(&system_hooks));
    signals_add_thread(self);
    listener_inherit(&self->receiver);
    signals_start_thread(self);
}

__attribute__((section(".preinit_array"), used)) static void (*const at_start)(void) = start;
