#include "interrupt.h"

#include <signal.h>
#include <string.h>

#include <chcore/lock.h>
#include <chcore/process.h>

#include "shell.h"

/*
 * The watcher may wake long after the key was pressed. Comparing the kernel's count under the lock
 * keeps a Ctrl-C at the prompt from ending the next command, and one during a spawn from being
 * lost.
 */
static struct lock lock;
static bool started;
static uint64_t forgotten;
static uint32_t foreground;

static uint64_t break_count(void)
{
    return (uint64_t)usys_console_wait_break(UINT64_MAX, DEADLINE_NOW);
}

bool interrupt_pending(void)
{
    return started && break_count() != forgotten;
}

static void strike(void)
{
    if (foreground && interrupt_pending() &&
        process_kill_pid(foreground, SIGINT, KILL_DESCENDANTS | KILL_FOR_BREAK, NULL) == -EBUSY)
        forgotten = break_count(); /* it was meant for the job itself */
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

void interrupt_aim(uint32_t pid)
{
    lock_acquire(&lock);
    foreground = pid;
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
