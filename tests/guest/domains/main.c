/* Calls, isolation and migration, tried on puppets: copies of this program that serve. */
#include <signal.h>

#include "puppet.h"

#define PATIENCE_NS 20000000000ull

void puppet_name(char name[PROCESS_NAME_BYTES], uint32_t pid)
{
    snprintf(name, PROCESS_NAME_BYTES, "puppet-%u", (unsigned)pid);
}

struct puppet puppet_start(enum placement placement)
{
    static unsigned started;
    char name[PROCESS_NAME_BYTES];
    char *argv[] = {"domains", "--puppet", NULL};
    struct spawn_options options = {
        .program = "domains", .argv = argv, .name = name, .placement = placement};
    struct puppet puppet = {0};

    snprintf(name, sizeof(name), "doll%u", ++started);
    long pid = process_spawn(&options, NULL);
    CHECK(pid > 0);
    puppet.pid = (uint32_t)pid;
    puppet_name(name, puppet.pid);
    CHECK_EQ(service_connect(&puppet.connection, name, 0), 0);
    return puppet;
}

void puppet_stop(struct puppet *puppet)
{
    process_kill_pid(puppet->pid, SIGKILL, 0, NULL);
    process_wait(puppet->pid, DEADLINE_NEVER, NULL);
    ipc_close_connection(&puppet->connection);
}

long tell(const struct puppet *puppet, enum order order, uint64_t a, uint64_t b, uint64_t c)
{
    return ipc_call_words(&puppet->connection, order, a, b, c);
}

bool puppet_died(struct puppet *puppet, const char *reason)
{
    bool ended = process_wait(puppet->pid, deadline_after(PATIENCE_NS), &puppet->end) > 0;

    if (ended && !strstr(puppet->end.crash, reason))
        FAIL("it died of \"%s\"", puppet->end.crash);
    if (!ended)
        process_kill_pid(puppet->pid, SIGKILL, 0, NULL);
    ipc_close_connection(&puppet->connection);
    return ended;
}

enum carrier carrier_for(enum placement client, enum placement server)
{
    struct system_info system = {0};

    usys_system_info(&system);
    if (client == server && client != PLACEMENT_USER)
        return BY_GATE;
    if (client == PLACEMENT_KERNEL || server == PLACEMENT_KERNEL || system.vmfunc_refused[0])
        return BY_KERNEL;
    return BY_VMFUNC;
}

bool puppet_is_well(const struct puppet *puppet)
{
    long address = tell(puppet, DO_SECRET_ADDRESS, 0, 0, 0);

    return address > 0 && tell(puppet, DO_READ, (uint64_t)address, 0, 0) == SECRET;
}

struct process_info puppet_info(const struct puppet *puppet)
{
    struct process_entry entry = {0};

    CHECK(process_describe(puppet->pid, &entry) >= 0);
    return entry.info;
}

struct connection_info connection_between(uint32_t client, const struct puppet *server)
{
    struct connection_info info = {0};

    for (long at = 0; (at = process_connection(client, (uint32_t)at, &info)) >= 0; at++)
        if (info.server_pid == server->pid)
            return info;
    FAIL("%u has no connection to %u", (unsigned)client, (unsigned)server->pid);
    return info;
}

bool stat_becomes(const struct puppet *puppet, enum stat which, long value)
{
    deadline_t deadline = deadline_after(PATIENCE_NS);

    while (tell(puppet, DO_STAT, which, 0, 0) != value && clock_now() < deadline)
        usys_sleep(deadline_after(1000000));
    return tell(puppet, DO_STAT, which, 0, 0) == value;
}

void place(uint32_t pid, enum placement placement)
{
    CHECK(process_migrate_pid(pid, placement, NULL, NULL) >= 0);
}

void place_self(enum placement placement)
{
    place(process_page()->pid, placement);
}

static void run_errand(struct errand *errand)
{
    errand->result = tell(errand->puppet, errand->order, errand->a, errand->b, 0);
    usys_thread_exit();
}

void errand_start(struct errand *errand)
{
    errand->thread = (cap_t)usys_thread_create((uintptr_t)run_errand, (uintptr_t)errand);
    CHECK(errand->thread >= 0);
}

long errand_finish(struct errand *errand)
{
    CHECK_EQ(usys_thread_join(errand->thread, deadline_after(PATIENCE_NS)), 0);
    usys_cap_close(errand->thread);
    return errand->result;
}

int main(int argc, char **argv)
{
    if (argc == 2 && !strcmp(argv[1], "--puppet"))
        return puppet_main();
    return run_tests(argc, argv);
}
