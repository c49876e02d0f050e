/*
 * hot_servers PHASES SECONDS: starts 40 servers and calls them. Ten take 95% of the calls, and the
 * next ten take over after each phase. Each reply says which ring served it, so the printed share
 * owes nothing to procmgr's own books.
 */
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <chcore/clock.h>
#include <chcore/json.h>
#include <chcore/process.h>
#include <chcore/service.h>

#define SERVERS 40
#define HOT 10
#define HOT_PERCENT 95
#define CALLS_A_SECOND 2000
#define BURST 20

static ipc_struct_t connections[SERVERS];
static uint32_t pids[SERVERS];

struct tally {
    uint64_t calls;
    uint64_t in_kernel;
    uint64_t failed;
};

static long tell_ring(uint64_t w0 __unused, uint64_t w1 __unused, uint64_t w2 __unused,
                      uint64_t w3 __unused, badge_t badge __unused)
{
    return current_ring();
}

static bool start_server(unsigned number)
{
    char name[PROCESS_NAME_BYTES];

    snprintf(name, sizeof(name), "hot%u", number);
    struct spawn_options options = {
        .program = "hot_servers", .argv = (char *[]){"serve", name, NULL}, .name = name};
    long pid = process_spawn(&options, NULL);
    pids[number] = (uint32_t)pid;
    return pid > 0 && service_connect(&connections[number], name, 0) == 0;
}

static unsigned choose_server(unsigned phase)
{
    static unsigned seed = 1;
    bool is_hot = rand_r(&seed) % 100 < HOT_PERCENT;
    unsigned place = is_hot ? rand_r(&seed) % HOT : HOT + rand_r(&seed) % (SERVERS - HOT);

    return (phase * HOT + place) % SERVERS;
}

static void run_phase(unsigned phase, unsigned seconds, struct tally *tally)
{
    deadline_t end = deadline_after(seconds * NS_PER_SECOND);

    for (deadline_t next = clock_now(); clock_now() < end; usys_sleep(next)) {
        for (int i = 0; i < BURST; i++) {
            long ring = ipc_call_words(&connections[choose_server(phase)], 0, 0, 0, 0);
            tally->calls++;
            tally->in_kernel += ring == 0;
            tally->failed += ring < 0;
        }
        next += BURST * NS_PER_SECOND / CALLS_A_SECOND;
    }
}

/* Gives how often they were moved. */
static uint64_t stop_servers(void)
{
    struct process_entry entry;
    uint64_t migrations = 0;

    for (unsigned i = 0; i < SERVERS; i++) {
        if (process_describe(pids[i], &entry) == 0)
            migrations += entry.migrations;
        process_kill_pid(pids[i], SIGKILL, 0, NULL);
    }
    return migrations;
}

int main(int argc, char **argv)
{
    struct tally tally = {0};

    if (strcmp(argv[0], "serve") == 0)
        return service_register(argv[1], tell_ring, 0, NULL) < 0 ? 1 : (int)usys_thread_exit();
    if (argc != 3) {
        fputs("usage: hot_servers PHASES SECONDS\n", stderr);
        return 2;
    }
    for (unsigned i = 0; i < SERVERS; i++) {
        if (!start_server(i)) {
            fprintf(stderr, "hot_servers: cannot start server %u\n", i);
            return 1;
        }
    }
    for (unsigned phase = 0; phase < strtoul(argv[1], NULL, 10); phase++)
        run_phase(phase, (unsigned)strtoul(argv[2], NULL, 10), &tally);

    struct json line = json_begin(stdout);
    json_uint(&line, "calls", tally.calls);
    json_uint(&line, "failed", tally.failed);
    json_double(&line, "kernel_share", (double)tally.in_kernel / (double)tally.calls);
    json_uint(&line, "migrations", stop_servers());
    json_end(&line);
    return tally.failed != 0;
}
