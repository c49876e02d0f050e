/*
 * fork. procmgr has the kernel copy this process while the thread is in a call to it, and the call
 * then returns in both. The child has none of its parent's connections, and makes its own.
 */
#include <string.h>
#include <unistd.h>

#include "base/exit.h"
#include "base/fork.h"
#include "base/stack.h"
#include "ipc/procmgr.h"
#include "process/bequest.h"
#include "signal/hold.h"
#include "system/clock.h"
#include "thread/atfork.h"

#define STATUS_CANNOT_START 127

extern char __start_zeroed_by_fork[] __attribute__((visibility("hidden")));
extern char __stop_zeroed_by_fork[] __attribute__((visibility("hidden")));

/* Gives the child's pid, and 0 in the child. */
static long ask_for_copy(struct bequest *bequest)
{
    if (signals_freeze)
        signals_freeze(true);
    if (mappings_hold)
        bequest->needs_servers |= mappings_hold(true);
    if (heap_hold)
        heap_hold(true);
    long result = PROCMGR_CALL(fork, NULL, NULL, NULL);
    if (heap_hold)
        heap_hold(false);
    if (mappings_hold)
        mappings_hold(false);
    if (signals_freeze)
        signals_freeze(false);
    return result;
}

static void become_child(struct bequest *bequest)
{
    static const char complaint[] = "cannot start: the child of a fork cannot open its files";

    signals_hold(); /* the child has a new record */
    memset(__start_zeroed_by_fork, 0, (size_t)(__stop_zeroed_by_fork - __start_zeroed_by_fork));
    process_is_server = false;
    children_cpu_ns = 0;
    if (threads_after_fork)
        threads_after_fork();
    if (streams_after_fork)
        streams_after_fork();
    if (links_after_fork() < 0 || (mappings_after_fork && mappings_after_fork() < 0) ||
        bequest_take_over(bequest) < 0 || (signals_after_fork && signals_after_fork() < 0)) {
        usys_log(complaint, sizeof(complaint) - 1);
        _exit(STATUS_CANNOT_START);
    }
}

static long copy_process(void)
{
    struct bequest bequest;

    if (!service_get(&procmgr_service))
        return service_error(&procmgr_service);
    uint32_t was_held = signals_hold();
    long result = bequest_prepare_fork(&bequest);
    if (result == 0)
        result = ask_for_copy(&bequest);
    if (result == 0)
        become_child(&bequest);
    else if (result > 0)
        bequest_await(&bequest, (uint32_t)result);
    bequest_release(&bequest);
    signals_release(was_held);
    return result;
}

pid_t fork(void)
{
    if (atfork_before)
        atfork_before();
    long result = WITH_ROOM(copy_process, 0, 0, 0);
    if (atfork_after)
        atfork_after(result == 0);
    return (pid_t)posix_result(result);
}

/* POSIX lets this be a fork. Its child may only exec or end, so no handlers are run. */
pid_t vfork(void)
{
    return (pid_t)posix_result(WITH_ROOM(copy_process, 0, 0, 0));
}
