#include "threads.h"

#include <assert.h>
#include <ucontext.h>

#include <uapi/layout.h>

#define THREADS_MAX 32
#define STACK_BYTES (64 * 1024)

struct thread {
    enum {
        FREE,
        LIVE,
        ENDED
    } state;
    bool cancelled;
    deadline_t wakes_at; /* DEADLINE_NOW if it can run */
    struct event *awaited;
    struct event ended;
    void (*run)(void *argument);
    void *argument;
    ucontext_t context;
    const void *stack;
    size_t stack_bytes;
};

/* The first is the program's own thread. */
static struct thread threads[THREADS_MAX] = {{.state = LIVE}};
static struct thread *current = threads;
static struct thread *previous;
static deadline_t now = 1;
static uint64_t random_state = 1;

void random_seed(uint64_t seed)
{
    random_state = seed * 0x9e3779b97f4a7c15 | 1;
}

size_t random_below(size_t limit)
{
    random_state ^= random_state << 13;
    random_state ^= random_state >> 7;
    random_state ^= random_state << 17;
    return (random_state >> 16) % limit;
}

deadline_t clock_now(void)
{
    return now;
}

uint32_t thread_index(void)
{
    return (uint32_t)(current - threads);
}

uintptr_t thread_area(void)
{
    static _Alignas(64) char buffers[THREADS_MAX][ENDPOINTS][IPC_BUFFER_BYTES];

    return (uintptr_t)buffers[thread_index()] - AREA_BUFFERS;
}

__attribute__((noinline)) static struct thread *choose_next(void)
{
    struct thread *next = NULL;
    size_t first = random_below(THREADS_MAX);

    for (size_t i = 0; i < THREADS_MAX; i++) {
        struct thread *thread = &threads[(first + i) % THREADS_MAX];
        if (thread->state == LIVE && (!next || thread->wakes_at < next->wakes_at))
            next = thread;
    }
    assert(next && next->wakes_at != DEADLINE_NEVER);
    if (next->wakes_at > now)
        now = next->wakes_at;
    return next;
}

/* AddressSanitizer has to be told of each change of stack. clang-tidy lacks its header. */
void __sanitizer_start_switch_fiber(void **fake_stack, const void *stack, size_t bytes);
void __sanitizer_finish_switch_fiber(void *fake_stack, const void **old_stack, size_t *old_bytes);

static void arrive(void)
{
    __sanitizer_finish_switch_fiber(NULL, &previous->stack, &previous->stack_bytes);
}

static void take_turns(void)
{
    volatile bool resumed = false;

    previous = current;
    current = choose_next();
    if (current == previous)
        return;
    getcontext(&previous->context);
    if (resumed) {
        arrive();
        return;
    }
    resumed = true;
    __sanitizer_start_switch_fiber(NULL, current->stack, current->stack_bytes);
    setcontext(&current->context);
}

/* With this check on, the sanitizer would keep frames on stacks of its own, and free them here. */
const char *__asan_default_options(void)
{
    return "detect_stack_use_after_return=0";
}

long usys_sleep(deadline_t deadline)
{
    current->wakes_at = deadline;
    take_turns();
    return 0;
}

/* No thread waits while it holds a lock, so none ever finds one held. */
int lock_wait(struct lock *lock __unused, deadline_t deadline __unused)
{
    abort();
}

void lock_wake(struct lock *lock __unused)
{
    abort();
}

int event_wait(struct event *event, struct lock *lock, deadline_t deadline)
{
    if (current->cancelled)
        return -ECANCELED;
    current->awaited = event;
    event->waiters++;
    lock_release(lock);
    usys_sleep(deadline);
    lock_acquire(lock);
    event->waiters--;

    bool was_woken = !current->awaited;
    current->awaited = NULL;
    if (current->cancelled)
        return -ECANCELED;
    return was_woken ? 0 : -ETIMEDOUT;
}

/* No thread here gets a signal. */
int event_wait_interruptibly(struct event *event, struct lock *lock, deadline_t deadline)
{
    return event_wait(event, lock, deadline);
}

void event_wake(struct event *event, uint32_t most)
{
    for (struct thread *thread = threads; thread < threads + THREADS_MAX && most; thread++) {
        if (thread->awaited == event) {
            thread->awaited = NULL;
            thread->wakes_at = DEADLINE_NOW;
            most--;
        }
    }
}

/* The next thread to take this place carries on in this loop. */
static void live(void)
{
    arrive();
    for (;;) {
        current->run(current->argument);
        current->state = ENDED;
        event_broadcast(&current->ended);
        take_turns();
    }
}

static void give_stack(struct thread *thread)
{
    static _Alignas(16) char stacks[THREADS_MAX][STACK_BYTES];

    getcontext(&thread->context);
    thread->stack = thread->context.uc_stack.ss_sp = stacks[thread - threads];
    thread->stack_bytes = thread->context.uc_stack.ss_size = STACK_BYTES;
    makecontext(&thread->context, live, 0);
}

struct thread *thread_start(void (*run)(void *argument), void *argument)
{
    struct thread *thread = threads;

    while (thread->state != FREE)
        thread++;
    thread->state = LIVE;
    thread->cancelled = false;
    thread->wakes_at = DEADLINE_NOW;
    thread->run = run;
    thread->argument = argument;
    if (!thread->stack)
        give_stack(thread);
    return thread;
}

void thread_cancel(struct thread *thread)
{
    thread->cancelled = true;
    thread->wakes_at = DEADLINE_NOW;
}

bool thread_join(struct thread *thread, deadline_t deadline)
{
    struct lock lock = {LOCK_HELD};

    if (thread->state == LIVE && event_wait(&thread->ended, &lock, deadline) < 0)
        return false;
    thread->state = FREE;
    return true;
}

bool threads_are_at_rest(void)
{
    for (const struct thread *thread = threads; thread < threads + THREADS_MAX; thread++) {
        if (thread != current && thread->state == LIVE && thread->wakes_at != DEADLINE_NEVER)
            return false;
    }
    return true;
}
