/* httpload: requests one file many times and checks each reply. docs/http.md is its manual. */
#include <inttypes.h>
#include <stdio.h>

#include <chcore/clock.h>
#include <chcore/json.h>

#include "../httpd/text.h"
#include "load.h"
#include "placements.h"

#define MAX_COUNT 1000000000000

static const char usage[] =
    "usage: httpload [-n N] [-c CLIENTS] [--close] [--migrate-every N] [--json] [PATH]\n"
    "Requests PATH (/) from httpd, and checks each reply's bytes against the file.\n"
    "  -n N               make this many requests in all, 1 or more (1000)\n"
    "  -c CLIENTS         over this many connections at once, from 1 to 500 (1)\n"
    "  --close            open a new connection for each request\n"
    "  --migrate-every N  at every Nth request move socket, tcpip, loopback or httpd, in turn,\n"
    "                     to another of the placements that the machine has\n"
    "  --json             print the result as one JSON object\n"
    "  -p PORT            the server's port on 127.0.0.1 (80)\n"
    "  --root DIRECTORY   where the server's files are (/www)\n";

struct options {
    const char *target;
    const char *root;
    uint64_t requests;
    uint64_t clients;
    uint64_t port;
    uint64_t migrate_every; /* 0: never */
    bool close;
    bool json;
};

struct migrations {
    uint64_t every;
    uint64_t completed;
    uint64_t refused;
    struct placements saved;
    bool is_offered[PLACEMENT_COUNT];
    unsigned moves[WEB_PROCESS_COUNT];
    uint64_t arrivals[PLACEMENT_COUNT];
};

static bool parse_option(const char *name, const char *value, struct options *options)
{
    if (strcmp(name, "-n") == 0)
        return string_to_number(value, 1, MAX_COUNT, &options->requests);
    if (strcmp(name, "-c") == 0)
        return string_to_number(value, 1, LOAD_MAX_CLIENTS, &options->clients);
    if (strcmp(name, "-p") == 0)
        return string_to_number(value, 1, UINT16_MAX, &options->port);
    if (strcmp(name, "--migrate-every") == 0)
        return string_to_number(value, 1, MAX_COUNT, &options->migrate_every);
    if (strcmp(name, "--root") != 0 || !value)
        return false;
    options->root = value;
    return true;
}

static bool parse_arguments(char **arguments, struct options *options)
{
    for (; *arguments; arguments++) {
        const char *word = *arguments;
        if (strcmp(word, "--close") == 0) {
            options->close = true;
        } else if (strcmp(word, "--json") == 0) {
            options->json = true;
        } else if (word[0] != '-' && !options->target) {
            options->target = word;
        } else if (!parse_option(word, *++arguments, options)) {
            fprintf(stderr, "httpload: cannot use '%s%s%s'\n%s", word, *arguments ? " " : "",
                    *arguments ? *arguments : "", usage);
            return false;
        }
    }
    if (!options->target)
        options->target = "/";
    return true;
}

/* A round of six makes every move from one placement to another, wherever it begins. */
static enum placement next_placement(struct migrations *migrations, enum web_process process)
{
    static const unsigned round[] = {0, 1, 2, 0, 2, 1};
    unsigned step = round[++migrations->moves[process] % (sizeof(round) / sizeof(*round))];

    return (migrations->saved.original[process] + step) % PLACEMENT_COUNT;
}

static bool move_to_other_placement(struct migrations *migrations, enum web_process process)
{
    /* A machine with neither of the others is asked all the same, and gives its reason. */
    bool has_choice =
        migrations->is_offered[PLACEMENT_KERNEL] || migrations->is_offered[PLACEMENT_SHARED];
    enum placement to;
    long moved;

    /* Somebody else may have moved it there meanwhile, and then it goes on to the next. */
    do {
        to = next_placement(migrations, process);
        moved = has_choice && !migrations->is_offered[to]
                    ? 0
                    : placements_move(&migrations->saved, process, to, NULL);
    } while (moved == 0);
    migrations->arrivals[to] += moved > 0;
    return moved > 0;
}

static void migrate_when_due(uint64_t request, void *context)
{
    struct migrations *migrations = context;
    uint64_t turn = migrations->completed + migrations->refused;

    if (request % migrations->every != 0)
        return;
    if (move_to_other_placement(migrations, turn % WEB_PROCESS_COUNT))
        migrations->completed++;
    else
        migrations->refused++;
}

static void print_json(const struct load_totals *totals, const struct migrations *migrations,
                       uint64_t nanoseconds)
{
    struct json line = json_begin(stdout);
    char seconds[32];

    snprintf(seconds, sizeof(seconds), "%llu.%09llu", nanoseconds / NS_PER_SECOND,
             nanoseconds % NS_PER_SECOND);
    json_uint(&line, "requests", totals->requests);
    json_uint(&line, "failed", totals->failed);
    json_uint(&line, "migrations", migrations->completed);
    json_uint(&line, "migrations_refused", migrations->refused);
    struct json arrivals = json_begin_object(&line, "migrations_to");
    for (enum placement to = 0; to < PLACEMENT_COUNT; to++)
        json_uint(&arrivals, placement_name(to), migrations->arrivals[to]);
    json_end_object(&arrivals);
    json_uint(&line, "bytes", totals->bytes);
    json_number(&line, "seconds", seconds);
    json_end(&line);
}

static void report(const struct options *options, const struct load_totals *totals,
                   const struct migrations *migrations, uint64_t nanoseconds)
{
    uint64_t milliseconds = (nanoseconds + NS_PER_MS / 2) / NS_PER_MS;

    if (options->json)
        print_json(totals, migrations, nanoseconds);
    else
        printf("requests    %" PRIu64 "\nfailed      %" PRIu64 "\nmigrations  %" PRIu64
               "\nbytes       %" PRIu64 "\nseconds     %" PRIu64 ".%03" PRIu64 "\n",
               totals->requests, totals->failed, migrations->completed, totals->bytes,
               milliseconds / 1000, milliseconds % 1000);

    fflush(stdout);
    if (totals->failed)
        fprintf(stderr, "httpload: %s: first failure: %s\n", options->target,
                totals->first_failure);
    if (migrations->refused)
        fprintf(stderr, "httpload: migrations refused: %" PRIu64 "\n", migrations->refused);
}

static bool run(const struct options *options)
{
    struct migrations migrations = {.every = options->migrate_every};
    const struct load_plan plan = {
        .root = options->root,
        .target = options->target,
        .port = (uint16_t)options->port,
        .clients = (unsigned)options->clients,
        .close = options->close,
        .in_flight = migrations.every ? migrate_when_due : NULL,
        .context = &migrations,
    };
    struct load *load;

    if (migrations.every && !placements_save(&migrations.saved, "httpload"))
        return false;
    for (enum placement to = 0; migrations.every && to < PLACEMENT_COUNT; to++)
        migrations.is_offered[to] = placement_is_offered(to);
    int error = load_create(&plan, &load);
    if (error) {
        fprintf(stderr, "httpload: cannot start: %s\n", strerror(-error));
        return false;
    }

    uint64_t start = clock_now();
    struct load_totals totals = *load_run(load, options->requests);
    uint64_t nanoseconds = clock_now() - start;
    load_destroy(load);
    bool restored = !migrations.every || placements_restore(&migrations.saved);

    report(options, &totals, &migrations, nanoseconds);
    return !totals.failed && !migrations.refused && restored;
}

int main(int argc, char **argv)
{
    struct options options = {.root = "/www", .requests = 1000, .clients = 1, .port = 80};

    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        fputs(usage, stdout);
        return 0;
    }
    if (!parse_arguments(argv + 1, &options))
        return 2;
    return run(&options) ? 0 : 1;
}
