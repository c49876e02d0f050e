/*
 * procmgr, the first process. It holds the policy that the kernel leaves out: loading programs,
 * parents and children, servers' names, and who may kill or move whom. It starts the servers of
 * /etc/system.conf, and then runs /etc/commands if there is one, or else keeps a shell running.
 */
#include <string.h>
#include <unistd.h>

#include "power.h"
#include "reaper.h"
#include "report.h"
#include "spawn.h"
#include "units.h"

#define SHELL "/bin/sh"
#define COMMANDS "/etc/commands"
#define STATUS_CANNOT_RUN 126

IPC_SERVER(procmgr, PROCMGR_CALLS)

static long become_server(void)
{
    struct process *self = table_add(PROCMGR_PID);

    self->group = CAP_SELF;
    self->process_group = self->session = PROCMGR_PID;
    self->admin = self->has_console = true;
    /* It passes the other rights on, but must not use them on a client's behalf. */
    usys_cap_group_permit(CAP_SELF, RIGHT_CALL);
    self->ready = true;
    strlcpy(self->name, PROCMGR_NAME, sizeof(self->name));
    strlcpy(self->service, PROCMGR_NAME, sizeof(self->service));

    long result = reaper_start();
    if (result >= 0)
        result = restart_start();
    if (result >= 0)
        result = power_watch();
    return result < 0 ? result : ipc_register_server(procmgr_dispatch, 0);
}

/* Gives the shell's status, or -1 if it could not start. `argument` may be NULL. */
static int run_shell(char *argument)
{
    struct spawn_order order = {.path = SHELL, .parent = PROCMGR_PID};
    char *const argv[] = {"sh", argument, NULL};
    struct process_end end = {0};
    struct refusal why;
    long pid = spawn_own(order, argv, &why);

    if (pid < 0) {
        log_line(SHELL ": %s", why.text);
        return -1;
    }
    reaper_wait(PROCMGR_PID, &(struct procmgr_wait){DEADLINE_NEVER, (uint32_t)pid, 0}, &end);
    return end.status;
}

/* Returns only if there has never been a shell: a later failure, such as no memory, may pass. */
static void keep_shell_running(void)
{
    deadline_t not_before = deadline_after(NS_PER_SECOND);

    if (run_shell("-l") < 0)
        return;
    for (;;) {
        log_line("the shell has ended; starting another (`poweroff` stops the machine)");
        usys_sleep(not_before);
        not_before = deadline_after(NS_PER_SECOND);
        run_shell(NULL);
    }
}

static int run_system(void)
{
    long result = become_server();

    if (result < 0) {
        log_line("cannot start: %s", strerror((int)-result));
        return -1;
    }
    units_start();
    log_line("the system is up"); /* `chcore run` warns of silence until it has seen this */
    if (access(COMMANDS, F_OK) == 0)
        return run_shell(COMMANDS);
    keep_shell_running();
    return -1;
}

int main(void)
{
    if (process_page()->pid != PROCMGR_PID) {
        log_line("only the kernel starts procmgr");
        return 1;
    }
    int status = run_system();
    return (int)power_off(status < 0 ? STATUS_CANNOT_RUN : status);
}
