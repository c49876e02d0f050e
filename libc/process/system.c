/*
 * system(). Meanwhile SIGINT and SIGQUIT are for the command alone, and no handler of SIGCHLD can
 * take its status away.
 */
#include <stdlib.h>
#include <unistd.h>

#include <chcore/lock.h>
#include <chcore/posix.h>
#include <chcore/proto/signal.h>

#include "base/fork.h"
#include "ipc/procmgr.h"
#include "process/command.h"
#include "signal/hold.h"
#include "thread/cancel.h"

#define STATUS_NO_SHELL 127
#define INTERRUPTS (SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGQUIT))

static struct lock lock ZEROED_BY_FORK;
static unsigned callers ZEROED_BY_FORK;

/* Like signals_ignore_interrupts, for a program that leaves all its signals to procmgr. */
static sigset_t have_procmgr_ignore(bool ignores)
{
    static struct procmgr_legacy legacy;

    if (ignores)
        (void)PROCMGR_CALL(signal_legacy, NULL, &legacy, NULL);

    struct procmgr_signals wishes = {.ignored = legacy.ignored | (ignores ? INTERRUPTS : 0),
                                     .routed = legacy.blocked};
    (void)PROCMGR_CALL(set_signals, &wishes, NULL, NULL);
    return legacy.ignored;
}

/*
 * Of several threads, the first starts to ignore and the last stops. Gives the signals that the
 * command must not ignore.
 */
static sigset_t count_caller(bool comes)
{
    static sigset_t ignored_before;
    uint32_t was_held = signals_hold();

    lock_acquire(&lock);
    if (comes ? callers++ == 0 : callers && --callers == 0)
        ignored_before = signals_ignore_interrupts ? signals_ignore_interrupts(comes)
                                                   : have_procmgr_ignore(comes);
    sigset_t result = INTERRUPTS & ~ignored_before;
    lock_release(&lock);
    signals_release(was_held);
    return result;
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
    if (!command)
        return GUARDED(access, SHELL, X_OK) == 0;
    cancellation_point();

    struct spawn_options options = {.default_signals = count_caller(true)};
    sigset_t mask = 0;
    if (signals_block_children) {
        mask = signals_own_mask();
        options.signal_mask = &mask;
        signals_block_children();
    }

    int status = run(command, options);
    int error = errno;
    count_caller(false);
    if (signals_restore_mask)
        signals_restore_mask(mask);
    errno = error;
    return status;
}
