/* httpload: requests one file many times and checks each reply. docs/http.md is its manual. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "../httpd/text.h"
#include "load.h"
#include "migrator.h"

#define MAX_COUNT 1000000000000

static const char usage[] =
    "usage: httpload [-n N] [-c CLIENTS] [--close] [--migrate-every N] [--json] [PATH]\n"
    "Requests PATH (/) from httpd, and checks each reply's bytes against the file.\n"
    "  -n N               make this many requests in all, 1 or more (1000)\n"
    "  -c CLIENTS         over this many connections at once, from 1 to 500 (1)\n"
    "  --close            open a new connection for each request\n"
    "  --migrate-every N  at every Nth request move socket, tcpip, loopback or httpd, in turn\n"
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

static void migrate_when_due(uint64_t request, void *context)
{
    struct migrations *migrations = context;
    if (request % migrations->every != 0)
        return;
    if (migrator_move_next())
        migrations->completed++;
    else
        migrations->refused++;
}

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void report(const struct options *options, const struct load_totals *totals,
                   const struct migrations *migrations, double seconds)
{
    if (options->json)
        printf("{\"requests\": %" PRIu64 ", \"failed\": %" PRIu64 ", \"migrations\": %" PRIu64
               ", \"migrations_refused\": %" PRIu64 ", \"bytes\": %" PRIu64
               ", \"seconds\": %.6f}\n",
               totals->requests, totals->failed, migrations->completed, migrations->refused,
               totals->bytes, seconds);
    else
        printf("requests    %" PRIu64 "\nfailed      %" PRIu64 "\nmigrations  %" PRIu64
               "\nbytes       %" PRIu64 "\nseconds     %.3f\n",
               totals->requests, totals->failed, migrations->completed, totals->bytes, seconds);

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

    if (migrations.every && !migrator_start())
        return false;
    int error = load_create(&plan, &load);
    if (error) {
        fprintf(stderr, "httpload: cannot start: %s\n", strerror(-error));
        return false;
    }

    double start = now_seconds();
    struct load_totals totals = *load_run(load, options->requests);
    double seconds = now_seconds() - start;
    load_destroy(load);
    bool restored = !migrations.every || migrator_restore();

    report(options, &totals, &migrations, seconds);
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
