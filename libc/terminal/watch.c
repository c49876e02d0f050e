#include "terminal/watch.h"

#include <string.h>

#include <chcore/lock.h>

#define WORD_BITS 64

static struct lock watch_lock;
static uint64_t watchers[MAX_CAPS / WORD_BITS]; /* by capability */
static bool thread_is_waiting;

static _Noreturn void wait_for_input(void)
{
    usys_console_read(NULL, 0, DEADLINE_NEVER);
    lock_acquire(&watch_lock);
    for (cap_t cap = 0; cap < MAX_CAPS; cap++) {
        if (watchers[cap / WORD_BITS] >> cap % WORD_BITS & 1)
            usys_notify(cap);
    }
    thread_is_waiting = false;
    lock_release(&watch_lock);
    usys_thread_exit();
    __builtin_trap();
}

int console_watch(cap_t notification)
{
    lock_acquire(&watch_lock);
    if (!thread_is_waiting) {
        cap_t thread = (cap_t)usys_thread_create((uintptr_t)wait_for_input, 0);
        thread_is_waiting = thread >= 0;
        if (thread_is_waiting)
            usys_cap_close(thread);
    }

    bool watching = thread_is_waiting;
    if (watching)
        watchers[notification / WORD_BITS] |= 1UL << notification % WORD_BITS;
    lock_release(&watch_lock);
    return watching ? 0 : -ENOMEM;
}

void console_unwatch(cap_t notification)
{
    lock_acquire(&watch_lock);
    watchers[notification / WORD_BITS] &= ~(1UL << notification % WORD_BITS);
    lock_release(&watch_lock);
}

void console_watch_after_fork(void)
{
    watch_lock = (struct lock){0};
    memset(watchers, 0, sizeof(watchers));
    thread_is_waiting = false;
}
