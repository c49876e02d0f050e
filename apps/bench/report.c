#include "report.h"

#include <chcore/json.h>

/* Table 1 of the UnderBridge paper. Its 150 cycles for SYSCALL and SYSRET are two crossings. */
#define WRPKRU_CYCLES 28
#define CR3_WRITE_CYCLES 226
#define RING_CROSSING_CYCLES 75

static const char *const unit_names[] = {
    [CLOCK_CYCLES] = "cycles",
    [CLOCK_INSTRUCTIONS] = "instructions",
    [CLOCK_EMULATED_TICKS] = "emulated-ticks",
};

static const char *const event_keys[EVENT_COUNT] = {
    [EVENT_WRPKRU] = "wrpkru",
    [EVENT_CR3_WRITE] = "cr3_writes",
    [EVENT_RING_CROSSING] = "ring_crossings",
    [EVENT_GATE_CALL] = "gate_calls",
    [EVENT_VM_EXIT] = "vm_exits",
    [EVENT_WATCHDOG_EXIT] = "watchdog_exits",
};

static const char *bench_name;
static bool json;

static bool can_estimate(void)
{
    return machine_clock() == CLOCK_INSTRUCTIONS && machine_counts_events();
}

static double estimated_cycles(const struct result *result)
{
    return result->median + WRPKRU_CYCLES * result->events[EVENT_WRPKRU] +
           CR3_WRITE_CYCLES * result->events[EVENT_CR3_WRITE] +
           RING_CROSSING_CYCLES * result->events[EVENT_RING_CROSSING];
}

void report_begin(const char *bench, const char *operation, bool as_json)
{
    bench_name = bench;
    json = as_json;
    if (json)
        return;
    printf("%s per %s\n", unit_names[machine_clock()], operation);
    printf("%-20s %11s %9s", "case", "median", "spread");
    if (machine_counts_events())
        printf(" %8s %11s %15s %9s", "WRPKRUs", "CR3 writes", "ring crossings", "VM exits");
    puts(can_estimate() ? "  est. cycles" : "");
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
    json_string(&line, "unit", unit_names[machine_clock()]);
    for (unsigned i = 0; machine_counts_events() && i < EVENT_COUNT; i++)
        json_double(&line, event_keys[i], result->events[i]);
    if (can_estimate())
        json_double(&line, "estimated_cycles", estimated_cycles(result));
    json_uint(&line, "samples", result->samples);
    json_uint(&line, "operations", result->operations);
    for (unsigned i = 0; i < result->samples; i++)
        printf("%s%.10g", i ? "," : ",\"raw\":[", result->raw[i]);
    putchar(']');
    json_end(&line);
}

static void print_columns(const struct result *result)
{
    const double *events = result->events;

    printf("%-20s %11.1f %9.1f", result->name, result->median, result->spread);
    if (machine_counts_events())
        printf(" %8.1f %11.1f %15.1f %9.4f", events[EVENT_WRPKRU], events[EVENT_CR3_WRITE],
               events[EVENT_RING_CROSSING], events[EVENT_VM_EXIT]);
    if (can_estimate())
        printf(" %12.0f", estimated_cycles(result));
    putchar('\n');
}

void report_row(const struct result *result)
{
    if (json)
        print_json(result);
    else
        print_columns(result);
    fflush(stdout);
}

void report_end(void)
{
    if (!json && can_estimate())
        printf("The estimate is no measurement: a cycle an instruction, and %d more a WRPKRU, %d a "
               "CR3 write\nand %d a ring crossing.\n",
               WRPKRU_CYCLES, CR3_WRITE_CYCLES, RING_CROSSING_CYCLES);
    if (!json && machine_clock() == CLOCK_EMULATED_TICKS)
        puts("Emulated time says nothing about hardware, but the first three counts hold there "
             "too.\nTo count instructions instead, boot with: tools/chcore run --icount");
}
