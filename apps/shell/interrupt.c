#include "interrupt.h"

#include <signal.h>
#include <string.h>

#include <chcore/lock.h>
#include <chcore/process.h>
#include <uapi/console.h>

#include "shell.h"

#define INSISTENT_BREAKS 3
#define INSISTENT_NS 1000000000

/*
 * The watcher may wake long after the key was pressed. Comparing the kernel's count under the lock
 * keeps a Ctrl-C at the prompt from ending the next command, and one during a spawn from being
 * lost.
 */
static struct lock lock;
static bool started;
static uint64_t forgotten;
static const struct child *foreground;
static size_t foreground_count;

static uint64_t break_count(void)
{
    return (uint64_t)usys_console_wait_break(UINT64_MAX, DEADLINE_NOW) & ~BREAK_POWER_OFF;
}

bool interrupt_pending(void)
{
    return started && break_count() != forgotten;
}

/* A program may catch SIGINT and never end, so there has to be a way past its handler. */
static bool is_insistent(uint64_t breaks)
{
    static deadline_t series_ends;
    static uint64_t before_series;

    if (clock_now() > series_ends)
        before_series = forgotten;
    series_ends = deadline_after(INSISTENT_NS);
    return breaks - before_series >= INSISTENT_BREAKS;
}

static void strike(void)
{
    if (!foreground_count || !interrupt_pending())
        return;

    uint64_t breaks = break_count(); /* once: a later one must get a strike of its own */
    uint32_t flags =
        KILL_DESCENDANTS | KILL_FOR_BREAK | (is_insistent(breaks) ? 0 : KILL_CATCHABLE);
    for (const struct child *child = foreground; child < foreground + foreground_count; child++)
        if (child->pid && process_kill_pid(child->pid, SIGINT, flags, NULL) == -EBUSY)
            forgotten = breaks; /* it was meant for the job itself */
}

static void watch(uintptr_t seen)
{
    for (;;) {
        seen = (uintptr_t)usys_console_wait_break(seen, DEADLINE_NEVER);
        lock_acquire(&lock);
        strike();
        lock_release(&lock);
    }
}

void interrupt_start(void)
{
    started = true;
    forgotten = break_count();
    process_catch_break();

    long result = usys_thread_create((uintptr_t)watch, forgotten);
    if (result < 0)
        complain(0, "Ctrl-C will not work: %s", strerror((int)-result));
}

void interrupt_aim(const struct child *children, size_t count)
{
    lock_acquire(&lock);
    foreground = children;
    foreground_count = count;
    strike();
    lock_release(&lock);
}

void interrupt_forget(void)
{
    lock_acquire(&lock);
    if (started)
        forgotten = break_count();
    lock_release(&lock);
}
