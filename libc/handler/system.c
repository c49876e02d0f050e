/*
 * system(). Meanwhile SIGINT and SIGQUIT are for the command alone, and no handler of SIGCHLD can
 * take its status away.
 */
#include "handler/state.h"

#include <stdlib.h>
#include <unistd.h>

#include <chcore/posix.h>

#include "base/fork.h"
#include "process/command.h"
#include "thread/cancel.h"

#define STATUS_NO_SHELL 127
#define IGNORED_COUNT 2

static const int ignored[IGNORED_COUNT] = {SIGINT, SIGQUIT};

/* The first of several threads saves the actions, and the last puts them back. */
static struct {
    struct lock lock;
    unsigned callers;
    struct sigaction saved[IGNORED_COUNT];
} shared ZEROED_BY_FORK;

/* Gives those of the signals that the program did not ignore itself. */
static sigset_t start_ignoring(void)
{
    uint32_t was_held = signals_hold();
    sigset_t changed = 0;

    lock_acquire(&shared.lock);
    for (int i = 0; i < IGNORED_COUNT; i++) {
        if (!shared.callers)
            sigaction(ignored[i], &(struct sigaction){.sa_handler = SIG_IGN}, &shared.saved[i]);
        if (shared.saved[i].sa_handler != SIG_IGN)
            changed |= SIGNAL_BIT(ignored[i]);
    }
    shared.callers++;
    lock_release(&shared.lock);
    signals_release(was_held);
    return changed;
}

static void stop_ignoring(void)
{
    uint32_t was_held = signals_hold();

    lock_acquire(&shared.lock);
    if (shared.callers && --shared.callers == 0)
        for (int i = 0; i < IGNORED_COUNT; i++)
            sigaction(ignored[i], &shared.saved[i], NULL);
    lock_release(&shared.lock);
    signals_release(was_held);
}

static int run(const char *command, struct spawn_options options)
{
    long pid = command_start(command, options);

    if (pid == -ENOENT || pid == -ENOEXEC)
        return STATUS_NO_SHELL << 8;
    return pid < 0 ? (int)posix_failure(pid) : command_await((pid_t)pid);
}

int system(const char *command)
{
    struct sigaction on_child = {0};
    sigset_t mask = 0;

    if (!command)
        return GUARDED(access, SHELL, X_OK) == 0;
    cancellation_point();

    /* Blocking a signal costs a thread, and this one can do nothing without a handler. */
    sigaction(SIGCHLD, NULL, &on_child);
    sigset_t blocked = on_child.sa_handler == SIG_DFL ? 0 : SIGNAL_BIT(SIGCHLD);
    if (sigprocmask(SIG_BLOCK, &blocked, &mask) < 0)
        return -1;

    struct spawn_options options = {.signal_mask = &mask, .default_signals = start_ignoring()};
    int status = run(command, options);
    int error = errno;
    stop_ignoring();
    sigprocmask(SIG_SETMASK, &mask, NULL);
    errno = error;
    return status;
}
