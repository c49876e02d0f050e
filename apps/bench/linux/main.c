/* bench for Linux, the peer in `tools/chcore eval`. */
#include <err.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../app_cases.h"
#include "../bench.h"
#include "../requests.h"
#include "../sampler.h"
#include "../sqlite_case.h"

static int to_echo[2];
static int from_echo[2];

static uint64_t time_pipes(const void *context, unsigned operations)
{
    char byte = 0;
    bool answered = true;

    (void)context;
    uint64_t ticks = TIME_REPEATED(operations, answered &= write(to_echo[1], &byte, 1) == 1 &&
                                                           read(from_echo[0], &byte, 1) == 1);
    return answered || complain("the other process has gone") ? ticks : BATCH_FAILED;
}

static void start_echo(void)
{
    char byte;

    pid_t child = pipe(to_echo) == 0 && pipe(from_echo) == 0 ? fork() : -1;
    if (child < 0)
        err(1, "cannot start a process to talk to");
    close(child ? to_echo[0] : to_echo[1]);
    close(child ? from_echo[1] : from_echo[0]);
    if (child)
        return;
    while (read(to_echo[0], &byte, 1) == 1 && write(from_echo[1], &byte, 1) == 1)
        continue;
    _exit(0);
}

bool bench_ipc(void)
{
    start_echo();
    bool measured = measure(&(struct workload){
        .name = "linux-pipe",
        .operations = 64,
        .samples = 15,
        .run = time_pipes,
    });
    close(to_echo[1]);
    wait(NULL);
    return measured;
}

bool bench_http(void)
{
    return measure_requests("keepalive-linux", false) && measure_requests("close-linux", true);
}

bool bench_apps(void)
{
    return measure_apps((const char *[]){"linux", NULL}, NULL);
}

/* Each file system is mounted at its own name. */
bool bench_sqlite(void)
{
    static const char *const file_systems[] = {"tmpfs", "ext4"};
    static char name[32];
    char path[32];

    for (int operation = 0; operation < RECORD_OPERATIONS; operation++) {
        for (size_t i = 0; i < COUNT_OF(file_systems); i++) {
            snprintf(name, sizeof(name), "%s-linux-%s", record_operation_names[operation],
                     file_systems[i]);
            snprintf(path, sizeof(path), "/%s/bench.db", file_systems[i]);
            begin_case(name);
            if (is_wanted(name) && !measure_records(name, operation, path))
                return false;
        }
    }
    return true;
}

const struct benchmark benchmarks[] = {
    {"ipc", "byte through a pipe to another process, and back", bench_ipc},
    {"http", "request for a 1 KiB page, client and server together", bench_http},
    {"apps", "request to nginx, Redis or memcached, client and server together", bench_apps},
    {"sqlite", "statement that commits by itself, on 10,000 records", bench_sqlite},
    {0},
};

int main(int argc, char **argv)
{
    return run_command_line(argc, argv);
}
