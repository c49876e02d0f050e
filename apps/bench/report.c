#include "report.h"

#include <chcore/json.h>
#include <chcore/process.h>

static const char *bench_name;
static bool json;

void report_begin(const char *bench, const char *operation, bool as_json)
{
    bench_name = bench;
    json = as_json;
    if (json)
        return;
    printf("%s per %s\n", clock_unit_name(), operation);
    printf("%-20s %12s %10s %8s %11s %15s\n", "case", "median", "spread", "WRPKRUs", "CR3 writes",
           "ring crossings");
    fflush(stdout);
}

static void print_json(const struct result *result)
{
    struct json line = json_begin(stdout);
    json_string(&line, "bench", bench_name);
    json_string(&line, "case", result->name);
    json_double(&line, "median", result->median);
    json_double(&line, "spread", result->spread);
    json_double(&line, "min", result->min);
    json_double(&line, "max", result->max);
    json_string(&line, "unit", clock_unit_name());
    json_double(&line, "wrpkru", result->wrpkru);
    json_double(&line, "cr3_writes", result->cr3_writes);
    json_double(&line, "ring_crossings", result->ring_crossings);
    json_double(&line, "gate_calls", result->gate_calls);
    json_uint(&line, "samples", result->samples);
    json_uint(&line, "operations", result->operations);
    json_end(&line);
}

void report_row(const struct result *result)
{
    if (json)
        print_json(result);
    else
        printf("%-20s %12.1f %10.1f %8.1f %11.1f %15.1f\n", result->name, result->median,
               result->spread, result->wrpkru, result->cr3_writes, result->ring_crossings);
    fflush(stdout);
}

void report_end(void)
{
    if (!json && process_page()->clock_unit == CLOCK_EMULATED_TICKS)
        puts("Emulated time says nothing about hardware, but the three counts hold there too.\n"
             "To count instructions instead, boot with: tools/chcore run --icount");
}
