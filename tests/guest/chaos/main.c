/*
 * chaos SEED SECONDS. Each round is a storm of kills and migrations, which may cause errors but
 * nothing wrong; then every worker must get going again; then migrations alone, which may not even
 * cause an error. The seed fixes what is done and the pauses between, but not the CPUs' timing.
 */
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <chcore/json.h>
#include <chcore/process.h>

#include "chaos.h"

#define STORM_DEEDS 24
#define CALM_DEEDS 24
#define KILL_PERCENT 30
#define LONGEST_PAUSE_US 20000
#define PATIENCE_SECONDS 60

struct target {
    const char *name;
    bool is_spared; /* from kills */
    uint32_t kills;
    long pid; /* of a worker */
};

/* The workers come first, by job. A RAM disk that is killed rightly loses its data. */
static struct target targets[] = {
    {.name = "keep-alive"}, {.name = "close"},       {.name = "database"},    {.name = "httpd"},
    {.name = "socket"},     {.name = "tcpip"},       {.name = "loopback"},    {.name = "fs"},
    {.name = "virtio-blk"}, {"ramdisk", true, 0, 0}, {"procmgr", true, 0, 0}, {"chaos", true, 0, 0},
};

#define TARGET_COUNT (sizeof(targets) / sizeof(*targets))

static unsigned first_seed;
static unsigned seed;
static unsigned rounds;
static uint64_t migrations;
static uint64_t kills;

void give_up(const char *format, ...)
{
    va_list arguments;

    printf("chaos: seed %u, round %u: ", first_seed, rounds);
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    fflush(stdout);
    _exit(1);
}

static unsigned draw(unsigned below)
{
    return (unsigned)rand_r(&seed) / 16 % below;
}

static void start_worker(struct target *worker)
{
    char *argv[] = {(char *)worker->name, NULL};
    struct spawn_options options = {.program = "chaos", .argv = argv, .name = worker->name};
    struct refusal why;

    worker->pid = process_spawn(&options, &why);
    if (worker->pid < 0)
        give_up("cannot start %s: %s", worker->name, why.text);
}

static void stop_worker(const struct target *worker)
{
    struct process_end end = {0};

    process_kill_pid((uint32_t)worker->pid, SIGKILL, 0, NULL);
    process_wait((uint32_t)worker->pid, DEADLINE_NEVER, &end);
    if (end.status != 128 + SIGKILL || end.crash[0])
        give_up("%s ended by itself, with status %d %s", worker->name, (int)end.status, end.crash);
}

/* A server may be between two lives, and then there is nothing to kill or move. */
static void kill_target(struct target *target, uint32_t flags)
{
    if (target->pid) {
        stop_worker(target);
        start_worker(target);
    } else if (process_kill(target->name, SIGKILL, flags, NULL) < 0) {
        return;
    }
    target->kills++;
    kills++;
}

static void move_target(const struct target *target)
{
    struct refusal why;
    unsigned to = draw(PLACEMENT_COUNT);
    /* Two shared spaces, so that calls also cross from one to the other. */
    enum placement placement =
        to == PLACEMENT_SHARED ? PLACEMENT_IN_SPACE(FIRST_SHARED_SPACE + draw(2)) : to;
    long moved = process_migrate(target->name, placement, NULL, &why);

    if (moved == 0)
        moved = process_migrate(target->name, (to + 1) % PLACEMENT_COUNT, NULL, &why);
    if (moved < 0 && moved != -ESRCH)
        give_up("cannot migrate %s: %s", target->name, why.text);
    migrations += moved > 0;
}

static void do_deeds(unsigned count, unsigned kill_percent)
{
    for (unsigned i = 0; i < count; i++) {
        struct target *target = &targets[draw(TARGET_COUNT)];
        usleep(draw(3) ? draw(LONGEST_PAUSE_US) : 0);
        if (draw(100) < kill_percent && !target->is_spared)
            kill_target(target, draw(2) ? KILL_AWAIT_RESTART : 0);
        else
            move_target(target);
    }
}

/* The first two may have been under way before the last kill. */
static void await_progress(void)
{
    deadline_t deadline = deadline_after(PATIENCE_SECONDS * MS * 1000);

    for (enum job job = 0; job < JOB_COUNT; job++) {
        uint64_t wanted = ledger_read(job).done + 3;
        while (ledger_read(job).done < wanted) {
            if (clock_now() > deadline)
                give_up("%s is stuck; its last error: %s", targets[job].name,
                        ledger_read(job).last_trouble);
            usys_sleep(deadline_after(5 * MS));
        }
    }
}

static void run_round(void)
{
    uint64_t troubles[JOB_COUNT];

    do_deeds(STORM_DEEDS, KILL_PERCENT);
    await_progress();
    for (enum job job = 0; job < JOB_COUNT; job++)
        troubles[job] = ledger_read(job).troubles;
    do_deeds(CALM_DEEDS, 0);
    await_progress();
    for (enum job job = 0; job < JOB_COUNT; job++)
        if (ledger_read(job).troubles != troubles[job])
            give_up("an error with nobody killed: %s", ledger_read(job).last_trouble);
    if (usys_system_audit() != 0)
        give_up("the page tables break the rules of isolation");
}

static void check_nobody_else_died(void)
{
    for (const struct target *server = targets + JOB_COUNT; server < targets + TARGET_COUNT;
         server++) {
        struct process_entry entry = {0};
        if (process_describe((uint32_t)process_find(server->name, NULL), &entry) < 0)
            give_up("%s is not running", server->name);
        if (entry.restarts != server->kills)
            give_up("%s was killed %u times, but restarted %u times", server->name,
                    (unsigned)server->kills, (unsigned)entry.restarts);
    }
}

static void print_totals(void)
{
    struct json line = json_begin(stdout);

    json_uint(&line, "seed", first_seed);
    json_uint(&line, "rounds", rounds);
    json_uint(&line, "migrations", migrations);
    json_uint(&line, "kills", kills);
    json_uint(&line, "replies", ledger_read(JOB_KEEP_ALIVE).done + ledger_read(JOB_CLOSE).done);
    json_uint(&line, "commits", ledger_read(JOB_DATABASE).done);
    json_end(&line);
}

int main(int argc, char **argv)
{
    if (strcmp(argv[0], targets[JOB_DATABASE].name) == 0)
        work_on_database();
    for (enum job job = JOB_KEEP_ALIVE; job <= JOB_CLOSE; job++)
        if (strcmp(argv[0], targets[job].name) == 0)
            work_on_web(job);
    if (argc != 3) {
        fputs("usage: chaos SEED SECONDS\n", stderr);
        return 2;
    }

    seed = first_seed = (unsigned)strtoul(argv[1], NULL, 10);
    if (ledger_open() < 0)
        give_up("cannot register the ledger");
    check_nobody_else_died();
    for (enum job job = 0; job < JOB_COUNT; job++)
        start_worker(&targets[job]);
    await_progress();
    deadline_t end = deadline_after(strtoul(argv[2], NULL, 10) * MS * 1000);
    do {
        rounds++;
        run_round();
        check_nobody_else_died();
    } while (clock_now() < end);
    for (enum job job = 0; job < JOB_COUNT; job++)
        stop_worker(&targets[job]);
    print_totals();
    return 0;
}
