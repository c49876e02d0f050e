#include "report.h"

#include <chcore/json.h>

/* Table 1 of the UnderBridge paper. Its 150 cycles for SYSCALL and SYSRET are two crossings. */
#define WRPKRU_CYCLES 28
#define CR3_WRITE_CYCLES 226
#define RING_CROSSING_CYCLES 75
#define VMFUNC_CYCLES 134 /* from the SkyBridge paper */

static const char *const unit_names[] = {
    [CLOCK_CYCLES] = "cycles",
    [CLOCK_INSTRUCTIONS] = "instructions",
    [CLOCK_EMULATED_TICKS] = "emulated-ticks",
};

static const char *const event_keys[EVENT_COUNT] = {
    [EVENT_WRPKRU] = "wrpkru",
    [EVENT_VMFUNC] = "vmfunc",
    [EVENT_CR3_WRITE] = "cr3_writes",
    [EVENT_RING_CROSSING] = "ring_crossings",
    [EVENT_GATE_CALL] = "gate_calls",
    [EVENT_VM_EXIT] = "vm_exits",
    [EVENT_WATCHDOG_EXIT] = "watchdog_exits",
};

struct report_format report_format;

struct digits {
    char text[32];
};

/* Rounded to that many places after the point, at most six. */
static struct digits digits_of(figure value, int places)
{
    struct digits digits;
    unsigned long scale = 1;

    for (int i = 0; i < places; i++)
        scale *= 10;
    figure units = ((value < 0 ? -value : value) * scale + FIGURE_ONE / 2) / FIGURE_ONE;
    snprintf(digits.text, sizeof(digits.text), "%s%lu%s%.*lu", value < 0 && units ? "-" : "",
             (unsigned long)(units / scale), places ? "." : "", places,
             (unsigned long)(units % scale));
    return digits;
}

static struct digits exact_digits_of(figure value)
{
    int places = 0;

    for (figure rest = value % FIGURE_ONE; rest; rest = rest * 10 % FIGURE_ONE)
        places++;
    return digits_of(value, places);
}

static void json_figure(struct json *line, const char *key, figure value)
{
    json_number(line, key, exact_digits_of(value).text);
}

static bool can_estimate(void)
{
    return machine_clock() == CLOCK_INSTRUCTIONS && machine_counts_events();
}

static figure estimated_cycles(const struct result *result)
{
    return result->median + WRPKRU_CYCLES * result->events[EVENT_WRPKRU] +
           VMFUNC_CYCLES * result->events[EVENT_VMFUNC] +
           CR3_WRITE_CYCLES * result->events[EVENT_CR3_WRITE] +
           RING_CROSSING_CYCLES * result->events[EVENT_RING_CROSSING];
}

void report_begin(const char *bench, const char *operation, bool as_json)
{
    report_format = (struct report_format){bench, as_json};
    if (as_json)
        return;
    printf("%s per %s\n", unit_names[machine_clock()], operation);
    printf("%-24s %11s %9s", "case", "median", "spread");
    if (machine_counts_events())
        printf(" %8s %8s %11s %15s %9s", "WRPKRUs", "VMFUNCs", "CR3 writes", "ring crossings",
               "VM exits");
    putchar('\n');
    fflush(stdout);
}

static void print_json(const struct result *result)
{
    struct json line = json_begin(stdout);
    json_string(&line, "bench", report_format.bench);
    json_string(&line, "case", result->name);
    json_figure(&line, "median", result->median);
    json_figure(&line, "spread", result->spread);
    json_figure(&line, "min", result->min);
    json_figure(&line, "max", result->max);
    json_string(&line, "unit", unit_names[machine_clock()]);
    for (unsigned i = 0; machine_counts_events() && i < EVENT_COUNT; i++)
        json_figure(&line, event_keys[i], result->events[i]);
    if (can_estimate())
        json_figure(&line, "estimated_cycles", estimated_cycles(result));
    json_uint(&line, "samples", result->samples);
    json_uint(&line, "operations", result->operations);
    for (unsigned i = 0; i < result->samples; i++)
        printf("%s%s", i ? "," : ",\"raw\":[", exact_digits_of(result->raw[i]).text);
    putchar(']');
    json_end(&line);
}

static void print_columns(const struct result *result)
{
    const figure *events = result->events;

    printf("%-24s %11s %9s", result->name, digits_of(result->median, 1).text,
           digits_of(result->spread, 1).text);
    if (machine_counts_events())
        printf(" %8s %8s %11s %15s %9s", digits_of(events[EVENT_WRPKRU], 1).text,
               digits_of(events[EVENT_VMFUNC], 1).text, digits_of(events[EVENT_CR3_WRITE], 1).text,
               digits_of(events[EVENT_RING_CROSSING], 1).text,
               digits_of(events[EVENT_VM_EXIT], 4).text);
    putchar('\n');
}

void report_row(const struct result *result)
{
    if (report_format.is_json)
        print_json(result);
    else
        print_columns(result);
    fflush(stdout);
}

void report_end(void)
{
    if (!report_format.is_json && machine_clock() == CLOCK_EMULATED_TICKS)
        puts("Emulated time says nothing about hardware, but the first four counts hold there "
             "too.\nTo count instructions instead, boot with: tools/chcore run --icount");
}
