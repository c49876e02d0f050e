/* Call rates and CPU time, from two looks at every process. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <chcore/json.h>
#include <chcore/process.h>

#include "utility.h"

#define LEAST_SECONDS 0.01
#define MOST_SECONDS 86400

const char utility_usage[] = "top [-d SECONDS] [-n COUNT] [--json]   (-n 0: until Ctrl-C)";

struct row {
    struct process_entry entry;
    deadline_t seen_at;
    double calls_per_second;
    double cpu_percent;
};

struct look {
    deadline_t began;
    size_t count;
    struct row rows[MAX_PROCESSES];
};

static long take_look(struct look *look)
{
    long pid = 0;

    look->began = clock_now();
    for (look->count = 0; look->count < MAX_PROCESSES; look->count++) {
        struct row *row = &look->rows[look->count];
        pid = process_next((uint32_t)pid, &row->entry);
        if (pid < 0)
            break;
        row->seen_at = clock_now();
    }
    return pid == -ESRCH ? 0 : pid;
}

static double growth(uint64_t from, uint64_t to)
{
    return to > from ? (double)(to - from) : 0;
}

/* A process that the earlier look lacks has done everything since. */
static void find_rates(struct row *row, const struct look *earlier)
{
    const struct row newborn = {.seen_at = earlier->began};
    const struct row *before = &newborn;

    for (size_t i = 0; i < earlier->count; i++)
        if (earlier->rows[i].entry.info.pid == row->entry.info.pid)
            before = &earlier->rows[i];

    const struct process_info *from = &before->entry.info;
    const struct process_info *to = &row->entry.info;
    double ns = growth(before->seen_at, row->seen_at);
    row->calls_per_second = growth(from->calls_served, to->calls_served) * 1e9 / ns;
    row->cpu_percent = growth(from->cpu_ns, to->cpu_ns) * 100 / ns;
}

static int busiest_first(const void *first, const void *second)
{
    const struct row *a = first;
    const struct row *b = second;

    if (a->calls_per_second != b->calls_per_second)
        return a->calls_per_second < b->calls_per_second ? 1 : -1;
    if (a->cpu_percent != b->cpu_percent)
        return a->cpu_percent < b->cpu_percent ? 1 : -1;
    return a->entry.info.pid > b->entry.info.pid ? 1 : -1;
}

static void print_json(const struct row *row)
{
    const struct process_info *info = &row->entry.info;
    struct json line = json_begin(stdout);

    json_string(&line, "name", info->name);
    json_uint(&line, "pid", info->pid);
    json_string(&line, "placement", placement_name(info->placement));
    json_uint(&line, "space", info->space);
    json_bool(&line, "pinned", row->entry.pinned);
    json_uint(&line, "migrations", row->entry.migrations);
    json_double(&line, "calls_per_second", row->calls_per_second);
    json_double(&line, "cpu_percent", row->cpu_percent);
    json_double(&line, "cpu_seconds", (double)info->cpu_ns / 1e9);
    json_end(&line);
}

static void print_row(const struct row *row)
{
    const struct process_info *info = &row->entry.info;

    printf("%5u  %-9s %-6s %5u %10.0f %6.1f %9.2fs  %s\n", info->pid,
           placement_name(info->placement), row->entry.pinned ? "yes" : "-", row->entry.migrations,
           row->calls_per_second, row->cpu_percent, (double)info->cpu_ns / 1e9, info->name);
}

static void print_heading(void)
{
    struct system_info system = {0};
    bool is_auto = placement_set_mode(PLACEMENT_MODE_UNCHANGED, NULL) == PLACEMENT_AUTO;

    usys_system_info(&system);
    printf("placement %s; free keys: %u; CPUs: %u\n", is_auto ? "auto" : "manual", system.free_keys,
           system.cpus);
    puts("  PID  PLACEMENT PINNED MOVES    CALLS/S   %CPU   CPU TIME  NAME");
}

static void report(struct look *look, const struct look *earlier, bool json)
{
    for (size_t i = 0; i < look->count; i++)
        find_rates(&look->rows[i], earlier);
    qsort(look->rows, look->count, sizeof(*look->rows), busiest_first);
    if (!json)
        print_heading();
    for (size_t i = 0; i < look->count; i++)
        (json ? print_json : print_row)(&look->rows[i]);
}

static double parse_seconds(const char *text)
{
    char *end;
    double seconds = strtod(text, &end);

    if (*end || !(seconds >= LEAST_SECONDS && seconds <= MOST_SECONDS))
        usage();
    return seconds;
}

int main(int argc, char **argv)
{
    static struct look looks[2];
    double seconds = 1;
    long count = 1;
    bool json = false;

    offer_help(argc, argv);
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--json") == 0)
            json = true;
        else if (strcmp(argv[i], "-d") == 0 && i + 1 < argc)
            seconds = parse_seconds(argv[++i]);
        else if (strcmp(argv[i], "-n") == 0 && i + 1 < argc)
            count = parse_number(argv[++i], INT_MAX);
        else
            usage();
        if (count < 0)
            usage();
    }

    long result = take_look(&looks[0]);
    for (long i = 1; result >= 0 && (count == 0 || i <= count) && fflush(stdout) == 0; i++) {
        usys_sleep(clock_now() + (uint64_t)(seconds * 1e9));
        result = take_look(&looks[i % 2]);
        if (i > 1 && !json)
            putchar('\n');
        report(&looks[i % 2], &looks[(i - 1) % 2], json);
    }
    return finish(result < 0 ? fail("%s", strerror((int)-result)) : 0);
}
