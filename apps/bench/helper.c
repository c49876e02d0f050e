/* The benchmark's side of a helper. */
#include "helper.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#include <chcore/process.h>
#include <chcore/service.h>

#include "bench.h"
#include "sampler.h"

static void end_process(struct helper *helper)
{
    process_kill_pid(helper->pid, SIGKILL, 0, NULL);
    process_wait(helper->pid, DEADLINE_NEVER, NULL);
    helper->pid = 0;
}

bool helper_start(struct helper *helper, enum helper_role role, const struct helper *next)
{
    static unsigned started;
    const char *argv[] = {
        "bench", "--helper", helper_role_names[role], helper->name, next ? next->name : NULL, NULL,
    };
    const struct spawn_options options = {
        .program = role == HELPER_EVERYTHING ? EVERYTHING_PROGRAM : "bench",
        .argv = (char *const *)argv,
        .name = helper->name,
        .placement = PLACEMENT_USER,
    };
    struct refusal why;

    helper->pid = 0;
    snprintf(helper->name, sizeof(helper->name), "bench-%u-%u", (unsigned)process_page()->pid,
             ++started);
    long pid = process_spawn(&options, &why);
    if (pid < 0)
        return complain("cannot start a helper: %s", why.text);
    helper->pid = (uint32_t)pid;

    long error = service_connect(&helper->connection, helper->name,
                                 role == HELPER_LEAN ? IPC_KEEP_REGISTERS : 0);
    if (error < 0) {
        end_process(helper);
        return complain("cannot connect to %s: %s", helper->name, service_strerror(error));
    }
    return true;
}

void helper_stop(struct helper *helper)
{
    if (!helper->pid)
        return;
    end_process(helper);
    ipc_close_connection(&helper->connection);
}

bool place(uint32_t pid, enum placement placement, struct migration_cost *cost)
{
    struct refusal why;
    return process_migrate_pid(pid, placement, cost, &why) >= 0 ||
           complain("cannot place process %u '%s': %s", (unsigned)pid, placement_name(placement),
                    why.text);
}

uint64_t helper_time_calls(const void *helper, unsigned operations)
{
    /* On the stack, where a call finds it in one instruction, as it would a global. */
    const ipc_struct_t connection = ((const struct helper *)helper)->connection;

    long result = 0;
    uint64_t ticks = TIME_REPEATED(operations, result = ipc_call_words(&connection, 0, 0, 0, 0));
    if (result < 0) {
        complain("a call failed: %s", strerror((int)-result));
        return BATCH_FAILED;
    }
    return ticks;
}
