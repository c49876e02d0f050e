/*
 * famine SEED SECONDS: the greedy job that runs beside the chaos run. It sets a few hogs
 * (tests/guest/greed) on one thing after another, lets them keep all that they could get for a
 * while, and ends them.
 */
#include <signal.h>
#include <stdlib.h>

#include <chcore/json.h>
#include <chcore/process.h>

#include "chaos.h"

#define SHORTEST_FEAST_MS 1000
#define FEAST_SPREAD_MS 5000
#define MOST_HOGS 17

/* Where one process may hold only so many, it takes several to use up a table. */
static const struct {
    char *what;
    unsigned hogs;
} feasts[] = {
    {"mappings", 2}, {"stacks", 2},    {"visits", 2},
    {"threads", 5},  {"processes", 1}, {"records", 2},
    {"locks", 2},    {"pipes", 10},    {"connections", MOST_HOGS},
    {"handles", 10}, {"sockets", 4},
};

static unsigned feast(char *what, unsigned most_hogs, uint64_t ms)
{
    char *argv[] = {"greed", "hog", what, "famine", NULL};
    struct spawn_options hog = {.program = "greed", .argv = argv, .name = "hog"};
    long pids[MOST_HOGS];
    unsigned count = 0;

    /* The first hogs may leave nothing for the rest. */
    while (count < most_hogs && (pids[count] = process_spawn(&hog, NULL)) > 0)
        count++;
    usys_sleep(deadline_after(ms * MS));
    for (unsigned i = 0; i < count; i++) {
        process_kill_pid((uint32_t)pids[i], SIGKILL, KILL_DESCENDANTS, NULL);
        process_wait((uint32_t)pids[i], DEADLINE_NEVER, NULL);
    }
    return count;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: famine SEED SECONDS\n", stderr);
        return 2;
    }
    unsigned seed = (unsigned)strtoul(argv[1], NULL, 10);
    deadline_t end = deadline_after(strtoul(argv[2], NULL, 10) * MS * 1000);
    size_t turn = seed;
    uint64_t hogs = 0;

    do {
        size_t next = turn++ % (sizeof(feasts) / sizeof(*feasts));
        uint64_t ms = SHORTEST_FEAST_MS + (unsigned)rand_r(&seed) % FEAST_SPREAD_MS;
        hogs += feast(feasts[next].what, feasts[next].hogs, ms);
    } while (clock_now() < end);

    struct json line = json_begin(stdout);
    json_uint(&line, "hogs", hogs);
    json_end(&line);
    return 0;
}
