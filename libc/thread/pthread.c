/* The life of a POSIX thread. */
#include <stdlib.h>

#include <chcore/lock.h>
#include <chcore/thread.h>

#include "base/exit.h"
#include "base/fork.h"
#include "base/local.h"
#include "base/stack.h"
#include "signal/fatal.h"
#include "signal/fault.h"
#include "signal/hold.h"
#include "thread/cancel.h"
#include "thread/record.h"
#include "thread/scheduling.h"
#include "thread/stack.h"
#include "thread/teardown.h"

struct lock threads_lock ZEROED_BY_FORK;
struct event threads_changed ZEROED_BY_FORK;

/* These are under the lock. A thread is on the list until it is joined, or ends detached. */
static struct __pthread main_thread = {.cap = -1, .stack_size = AREA_STACK_BYTES};
static pthread_t threads = &main_thread;
static unsigned running = 1;

/*
 * A thread that came in by a call has no record. Its pthread_t is odd, which no record's is, and
 * serves only for comparing.
 */
static bool is_visitor(pthread_t thread)
{
    return (uintptr_t)thread & 1;
}

pthread_t pthread_self(void)
{
    struct thread_local_state *local = thread_local_state();

    if (local->self)
        return local->self;
    return local->is_main ? &main_thread : (pthread_t)((uintptr_t)local | 1);
}

/* The kernel fills in as much of the area's stack as the thread's record there says. */
static void extend_stack(pthread_t self)
{
    size_t extra = self->stack ? 0 : stack_bytes_for(self->stack_size) - AREA_STACK_BYTES;

    upcall_words()->extra_stack_mib = (uint8_t)(extra >> MIB_SHIFT);
}

void threads_after_fork(void)
{
    thread_local_state()->is_main = true; /* which counts only for one that came in by a call */
    threads = pthread_self();
    threads->next = NULL;
    threads->cap = -1;
    threads->being_joined = threads->finished = false;
    running = 1;
    extend_stack(threads);
}

int pthread_equal(pthread_t a, pthread_t b)
{
    return a == b;
}

static pthread_t *link_to(pthread_t thread)
{
    pthread_t *link = &threads;

    while (*link && *link != thread)
        link = &(*link)->next;
    return link;
}

bool thread_enter(pthread_t thread)
{
    lock_acquire(&threads_lock);
    if (*link_to(thread))
        return true;
    lock_release(&threads_lock);
    return false;
}

/* With the lock held. */
static void discard(pthread_t thread)
{
    *link_to(thread) = thread->next;
    if (thread == &main_thread)
        return;
    usys_cap_close(thread->cap);
    free(thread);
}

/* An address that pthread_attr_setstack has not set is from pthread_getattr_np, and is in use. */
static int check_attributes(const pthread_attr_t *attributes)
{
    if (attributes->__stack_address
            ? !&threads_take_stacks
            : stack_bytes_for(attributes->__stack_size) + attributes->__guard_size > AREA_RECORD)
        return EINVAL;
    if (attributes->__scheduling_source == PTHREAD_INHERIT_SCHED)
        return 0;
    return check_scheduling(attributes->__policy, attributes->__priority);
}

static _Noreturn void run(pthread_t self)
{
    if (signals_start_thread)
        signals_start_thread(self);
    else if (mappings_accept_faults)
        mappings_accept_faults();
    pthread_exit(self->start(self->value));
}

static _Noreturn void thread_main(pthread_t self)
{
    thread_pointer_set_up();
    thread_local_state()->self = self;
    __atomic_store_n(&self->area, thread_area(), __ATOMIC_RELAXED);
    extend_stack(self);
    if (self->stack)
        call_on_stack((uintptr_t)self, 0, 0, (uintptr_t)run,
                      (uintptr_t)self->stack + self->stack_size);
    run(self);
}

int pthread_create(pthread_t *result, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument)
{
    int error = attributes ? check_attributes(attributes) : 0;

    if (error)
        return error;
    pthread_t thread = malloc(sizeof(*thread));
    if (!thread)
        return EAGAIN;
    *thread = (struct __pthread){
        .start = start,
        .value = argument,
        .detached = attributes && attributes->__detach_state == PTHREAD_CREATE_DETACHED,
        .stack = attributes ? attributes->__stack_address : NULL,
        .stack_size = attributes ? attributes->__stack_size : AREA_STACK_BYTES,
    };
    *result = thread;
    if (signals_add_thread)
        signals_add_thread(thread);
    else if (mappings_accept_faults) /* since the new thread may map a file for this one */
        mappings_accept_faults();

    /* The lock keeps the thread from ending before its record is complete. */
    lock_acquire(&threads_lock);
    cap_t cap = (cap_t)usys_thread_create((uintptr_t)thread_main, (uintptr_t)thread);
    thread->cap = cap;
    if (cap >= 0) {
        thread->next = threads;
        threads = thread;
        running++;
    }
    lock_release(&threads_lock);
    if (cap >= 0)
        return 0;
    if (signals_remove_thread)
        signals_remove_thread(thread);
    free(thread);
    return EAGAIN;
}

static void run_cleanups(void)
{
    struct thread_local_state *local = thread_local_state();

    local->cancel_is_disabled = true;
    while (local->cleanups)
        __pthread_cleanup_pop(local->cleanups, true);
}

void pthread_exit(void *result)
{
    pthread_t self = pthread_self();

    if (is_visitor(self))
        libc_fatal("pthread_exit() on a thread that came in by a call, or from usys_thread_create");
    run_cleanups();
    thread_keys_destroy();
    if (signals_remove_thread)
        signals_remove_thread(self);

    signals_hold(); /* for good, since an upcall would look at a record that is about to be freed */
    lock_acquire(&threads_lock);
    bool last = --running == 0;
    self->value = result;
    self->finished = true;
    if (self->detached)
        discard(self);
    event_broadcast(&threads_changed);
    lock_release(&threads_lock);

    /* Not exit(): the kernel ends the process with its last thread, unless it is a server. */
    if (last && !process_is_server) {
        exit_run_handlers(0);
        stdio_give_back_input();
    }
    if (last)
        stdio_flush_output();
    if (last && !process_is_server && signals_stop_listening)
        signals_stop_listening();
    usys_thread_exit();
    __builtin_trap();
}

static bool is_to_be_cancelled(void)
{
    pthread_t self = pthread_self();

    return !is_visitor(self) && self->is_cancelled && !thread_local_state()->cancel_is_disabled;
}

static int await(pthread_t thread)
{
    int error = 0;

    if (thread->detached || thread->being_joined)
        return EINVAL;
    thread->being_joined = true;
    while (!thread->finished && !error && !is_to_be_cancelled())
        error = -event_wait(&threads_changed, &threads_lock, DEADLINE_NEVER);
    thread->being_joined = thread->finished;
    return thread->finished ? 0 : error ? error : ECANCELED;
}

int pthread_join(pthread_t thread, void **result)
{
    if (thread == pthread_self())
        return EDEADLK;
    if (is_visitor(thread))
        return EINVAL;
    cancellation_point();

    /* An asynchronous cancellation would find the lock held, so for now it is deferred. */
    bool *is_asynchronous = &thread_local_state()->cancel_is_asynchronous;
    bool was_asynchronous = __atomic_exchange_n(is_asynchronous, false, __ATOMIC_SEQ_CST);
    int error = ESRCH;
    if (thread_enter(thread)) {
        error = await(thread);
        lock_release(&threads_lock);
    }
    __atomic_store_n(is_asynchronous, was_asynchronous, __ATOMIC_SEQ_CST);
    if (error) {
        cancellation_point();
        return error;
    }

    /* Its stack and its index are free only when the kernel, too, has seen it end. */
    while (thread != &main_thread && usys_thread_join(thread->cap, DEADLINE_NEVER) == -EINTR)
        continue;
    if (result)
        *result = thread->value;
    lock_acquire(&threads_lock);
    discard(thread);
    lock_release(&threads_lock);
    return 0;
}

int pthread_detach(pthread_t thread)
{
    int error = 0;

    if (is_visitor(thread))
        return EINVAL;
    if (!thread_enter(thread))
        return ESRCH;
    if (thread->detached || thread->being_joined)
        error = EINVAL;
    else if (thread->finished)
        discard(thread);
    else
        thread->detached = true;
    lock_release(&threads_lock);
    return error;
}
