/* Chooses the benchmark and its cases. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "bench.h"
#include "report.h"

#define MAX_PATTERNS 32

static const char *current_case;
static const char *patterns[MAX_PATTERNS];
static bool pattern_matched[MAX_PATTERNS];
static size_t pattern_count;
static bool no_cache;

/* A pattern is a case's name, or has one * in it. */
static bool matches(const char *pattern, const char *name)
{
    const char *star = strchr(pattern, '*');
    if (!star)
        return strcmp(pattern, name) == 0;
    size_t head = (size_t)(star - pattern);
    size_t tail = strlen(star + 1);
    size_t length = strlen(name);
    return length >= head + tail && strncmp(pattern, name, head) == 0 &&
           strcmp(star + 1, name + length - tail) == 0;
}

bool is_wanted(const char *name)
{
    bool wanted = pattern_count == 0;
    for (size_t i = 0; i < pattern_count; i++)
        if (matches(patterns[i], name))
            wanted = pattern_matched[i] = true;
    return wanted;
}

bool is_named(const char *name)
{
    for (size_t i = 0; i < pattern_count; i++)
        if (patterns[i][0] != '*' && matches(patterns[i], name))
            return true;
    return false;
}

bool wants_page_cache(void)
{
    return !no_cache;
}

void begin_case(const char *name)
{
    current_case = name;
}

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("bench: ", stderr);
    if (current_case)
        fprintf(stderr, "%s: ", current_case);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return false;
}

static void print_usage(FILE *out)
{
    fputs("usage: bench NAME [CASE...] [--json] [--no-cache]\n", out);
    for (size_t i = 0; benchmarks[i].name; i++)
        fprintf(out, "  %-10s a %s\n", benchmarks[i].name, benchmarks[i].operation);
}

static const struct benchmark *find_benchmark(const char *name)
{
    for (size_t i = 0; benchmarks[i].name; i++)
        if (strcmp(name, benchmarks[i].name) == 0)
            return &benchmarks[i];
    return NULL;
}

static bool run(const struct benchmark *benchmark, bool json)
{
    report_begin(benchmark->name, benchmark->operation, json);
    bool all = machine_run(benchmark->run);
    begin_case(NULL);
    report_end();
    for (size_t i = 0; all && i < pattern_count; i++)
        if (!pattern_matched[i])
            all = complain("%s has no case '%s'", benchmark->name, patterns[i]);
    return all;
}

int run_command_line(int argc, char **argv)
{
    const struct benchmark *benchmark = NULL;
    bool json = false;

    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_usage(stdout);
            return 0;
        }
        if (strcmp(argv[i], "--json") == 0) {
            json = true;
            continue;
        }
        if (strcmp(argv[i], "--no-cache") == 0) {
            no_cache = true;
            continue;
        }
        if (benchmark && argv[i][0] != '-' && !find_benchmark(argv[i]) &&
            pattern_count < MAX_PATTERNS) {
            patterns[pattern_count++] = argv[i];
            continue;
        }
        benchmark = benchmark ? NULL : find_benchmark(argv[i]);
        if (!benchmark) {
            complain("cannot use '%s'", argv[i]);
            break;
        }
    }
    if (benchmark && no_cache && strcmp(benchmark->name, "sqlite") != 0) {
        complain("--no-cache is only for sqlite");
        benchmark = NULL;
    }
    if (!benchmark) {
        print_usage(stderr);
        return 2;
    }
    return run(benchmark, json) ? 0 : 1;
}
