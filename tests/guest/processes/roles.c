#include "roles.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include <cases.h>
#include <chcore/service.h>

#define SLOW_START_US 300000

long start_as(const char *name, char *const argv[])
{
    return process_spawn(&(struct spawn_options){.program = PROGRAM, .argv = argv, .name = name},
                         NULL);
}

int status_of(long pid)
{
    struct process_end end;

    return pid > 0 && process_wait((uint32_t)pid, DEADLINE_NEVER, &end) == pid ? end.status : -1;
}

void dispose(long pid)
{
    CHECK_EQ(process_kill_pid((uint32_t)pid, SIGKILL, KILL_DESCENDANTS, NULL), 0);
    CHECK_EQ(status_of(pid), 128 + SIGKILL);
}

static long add(uint64_t a, uint64_t b, uint64_t c, uint64_t d, badge_t badge)
{
    (void)badge;
    return (long)(a + b + c + d);
}

static int hang(char **argv)
{
    (void)argv;
    return (int)usys_sleep(DEADLINE_NEVER);
}

/* serve NAME [CLIENTS]; late, so that a client finds no name at first. */
static int serve(char **argv)
{
    usleep(SLOW_START_US);
    long result = service_register(argv[0], add, 0, argv[1]);
    return result < 0 ? (int)-result : hang(argv);
}

/* Later than any process but its parent would wait for. */
static int serve_late(char **argv)
{
    sleep(2);
    return serve(argv);
}

/* connect NAME [OWN-NAME]; the status is the error. */
static int connect_to(char **argv)
{
    ipc_struct_t connection;
    long result = argv[1] ? service_register(argv[1], add, 0, NULL) : 0;

    if (result == 0)
        result = service_connect(&connection, argv[0], 0);
    if (result < 0)
        puts(service_strerror(result));
    return (int)-result;
}

/* Leaves one ended and one running child behind, and stays itself if given an argument. */
static int abandon(char **argv)
{
    START("ring");
    start_as("orphan", (char *[]){PROGRAM, "as", "serve", "orphan", NULL});
    return argv[0] ? hang(argv) : 0;
}

static int ring(char **argv)
{
    (void)argv;
    return (int)current_ring();
}

__attribute__((noinline)) static void store_badly(volatile int *address)
{
    *address = 1;
}

static int crash(char **argv)
{
    store_badly((volatile int *)argv[0]);
    return 0;
}

/* What a configured program tries: the result of each attempt goes to the log. */
static int meddle(char **argv)
{
    struct spawn_options lifted = {.program = "true", .placement = PLACEMENT_KERNEL};
    long child = START("hang");
    char text[100];

    snprintf(text, sizeof(text), "other %ld, child %ld, migrate %ld, lift %d",
             process_kill(argv[0], 0, 0, NULL), process_kill_pid((uint32_t)child, SIGKILL, 0, NULL),
             process_migrate(NULL, PLACEMENT_KERNEL, NULL, NULL), process_spawn(&lifted, NULL) > 0);
    usys_log(text, strlen(text));
    if (argv[1])
        system_power_off(1);
    return (int)service_ready();
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*play)(char **argv);
    } roles[] = {{"hang", hang},          {"serve", serve},     {"serve-late", serve_late},
                 {"connect", connect_to}, {"abandon", abandon}, {"ring", ring},
                 {"crash", crash},        {"meddle", meddle}};

    if (argc < 3 || strcmp(argv[1], "as") != 0)
        return run_tests(argc, argv);
    for (size_t i = 0; i < sizeof(roles) / sizeof(roles[0]); i++)
        if (strcmp(roles[i].name, argv[2]) == 0)
            return roles[i].play(argv + 3);
    abort();
}
