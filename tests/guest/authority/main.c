/*
 * `authority ROLE` takes on a role, tries what needs authority, and prints what it was allowed.
 * The process `bystander` must be running in ring 3.
 */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <chcore/clock.h>
#include <chcore/fs.h>
#include <chcore/process.h>
#include <chcore/service.h>

#define BYSTANDER "bystander"
#define FLOOD_LINES 200

static long answer(uint64_t a __unused, uint64_t b __unused, uint64_t c __unused,
                   uint64_t d __unused, badge_t badge __unused)
{
    return 0;
}

/* Any error but the refusal itself shows too, so that a test cannot take it for one. */
static void report(const char *deed, long result)
{
    if (result >= 0)
        printf(" %s", deed);
    else if (result != -EPERM)
        printf(" %s=%ld", deed, result);
}

static long start(char *role, enum placement placement)
{
    char *argv[] = {"authority", role, NULL};
    struct spawn_options options = {.program = argv[0], .argv = argv, .placement = placement};

    return process_spawn(&options, NULL);
}

static long finish(long pid)
{
    return pid < 0 ? pid : process_wait((uint32_t)pid, DEADLINE_NEVER, NULL);
}

static long read_console(void)
{
    int fd = open("/dev/console", O_RDONLY | O_NONBLOCK);
    char byte = 0;
    long direct = usys_console_read(NULL, 0, DEADLINE_NOW);
    int ready = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0);
    int error = read(fd, &byte, 1) < 0 ? errno : 0;

    if (direct == -EPERM && error == EIO && ready == 1)
        return -EPERM;
    return direct == -ETIMEDOUT && error == EAGAIN && ready == 0 ? 0 : -EINVAL;
}

static int try_everything(const char *role)
{
    printf("%s:", role);
    report("kill", process_kill(BYSTANDER, 0, 0, NULL));
    report("migrate", process_migrate(BYSTANDER, PLACEMENT_USER, NULL, NULL));
    report("lift", finish(start("nothing", PLACEMENT_KERNEL)));
    report("placement", placement_set_mode(PLACEMENT_MANUAL, NULL));
    report("audit", usys_system_audit());
    report("cache", fs_set_page_cache(true));
    report("console", read_console());
    /* No capability of its own lets a process give itself the kernel's rights. */
    if (usys_cap_group_permit(CAP_SELF, RIGHT_AUDIT | RIGHT_CONSOLE) != -EACCES)
        printf(" permit");
    puts("");
    return 0;
}

static int flood(void)
{
    deadline_t start_time = clock_now();

    for (int i = 0; i < FLOOD_LINES; i++) {
        char line[32];
        usys_log(line, (size_t)snprintf(line, sizeof(line), "line %d", i));
    }
    printf("%lu\n", (unsigned long)((clock_now() - start_time) / NS_PER_MS));
    return 0;
}

static _Noreturn void rest(uintptr_t unused __unused)
{
    for (;;)
        usys_sleep(DEADLINE_NEVER);
}

static uint64_t time_system_info(void)
{
    struct system_info info;
    deadline_t start_time = clock_now();

    for (int i = 0; i < 10; i++)
        usys_system_info(&info);
    return clock_now() - start_time;
}

/* With many threads and connections, counting the gate calls keeps the kernel's lock for long. */
static int count_calls(void)
{
    ipc_struct_t connection;

    for (int i = 0; i < 100; i++)
        usys_thread_create((uintptr_t)rest, 0);
    for (int i = 0; i < 24; i++)
        if (service_connect(&connection, "fs", 0) < 0 ||
            service_connect(&connection, "pipe", 0) < 0)
            return 1;
    unsigned long as_admin = time_system_info();
    process_renounce();
    printf("%lu %lu\n", as_admin, (unsigned long)time_system_info());
    return 0;
}

static void await_orphanhood(void)
{
    struct process_entry self = {0};

    while (process_describe(process_page()->pid, &self) == 0 && self.parent != 1)
        usleep(1000);
}

static long serve(uint32_t flags)
{
    return service_register("probe", answer, flags, NULL);
}

/* Gives a negative error, 0 to go on to the attempts, or a pid to end without them. */
static long assume(const char *role)
{
    if (!strcmp(role, "server"))
        return serve(0);
    if (!strcmp(role, "keeper"))
        return serve(IPC_KEEP_AUTHORITY);
    if (!strcmp(role, "nameless"))
        return ipc_register_server(answer, 0);
    if (!strcmp(role, "renounced"))
        return process_renounce();
    if (!strcmp(role, "refused"))
        return service_register("fs", answer, 0, NULL) == -EPERM ? 0 : -EINVAL;
    if (!strcmp(role, "worker"))
        return service_await("probe");
    if (!strcmp(role, "with-worker")) {
        long worker = start("worker", PLACEMENT_USER);
        return serve(0) < 0 ? -EINVAL : finish(worker);
    }
    if (!strcmp(role, "with-keeper"))
        return process_renounce() < 0 ? -EINVAL : finish(start("keeper", PLACEMENT_USER));
    if (!strcmp(role, "with-orphan"))
        return start("orphan", PLACEMENT_USER);
    if (!strcmp(role, "orphan"))
        await_orphanhood();
    return 0;
}

int main(int argc, char **argv)
{
    const char *role = argc > 1 ? argv[1] : "nothing";

    if (!strcmp(role, "nothing"))
        return 0;
    if (!strcmp(role, "flood"))
        return flood();
    if (!strcmp(role, "count"))
        return count_calls();
    if (!strcmp(role, "power-off"))
        return serve(0) < 0 || system_power_off(1) != -EPERM;
    long result = assume(role);
    return result == 0 ? try_everything(role) : result < 0;
}
