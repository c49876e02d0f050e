#include "sampler.h"

#include <stdlib.h>

#include <chcore/profile.h>
#include <chcore/syscall.h>

#include "bench.h"
#include "report.h"

#define WARM_UP_BATCHES 2

/* What is recorded of each batch. */
enum quantity {
    TICKS,
    WRPKRU,
    CR3_WRITES,
    RING_CROSSINGS,
    GATE_CALLS,
    QUANTITY_COUNT,
};

typedef double series[QUANTITY_COUNT][MAX_SAMPLES];

static void record_events(const struct event_counts *before, const struct event_counts *after,
                          series samples, unsigned sample)
{
    uint64_t gate_calls = after->gate_calls - before->gate_calls;
    uint64_t crossings =
        after->ring3_entries - before->ring3_entries + after->ring3_exits - before->ring3_exits;
    uint64_t domain_switches =
        after->domain_entries - before->domain_entries + after->domain_exits - before->domain_exits;

    samples[WRPKRU][sample] = (double)(domain_switches + 2 * gate_calls);
    samples[CR3_WRITES][sample] = (double)(crossings + after->tlb_flushes - before->tlb_flushes);
    samples[RING_CROSSINGS][sample] = (double)crossings;
    samples[GATE_CALLS][sample] = (double)gate_calls;
}

static bool take_sample(const struct workload *workload, series samples, unsigned sample,
                        bool profiled)
{
    /* Written now, so that no page fault falls between the two readings. */
    struct system_info before = {0};
    struct system_info after = {0};

    if (workload->prepare && !workload->prepare(workload->context))
        return false;
    long error = usys_system_info(&before);
    if (profiled)
        profile_enter();
    uint64_t ticks = workload->run(workload->context, workload->operations);
    if (profiled)
        profile_leave(workload->operations);
    if (usys_system_info(&after) < 0 || error < 0)
        return complain("cannot read the kernel's event counts");

    samples[TICKS][sample] = (double)ticks;
    record_events(&before.events, &after.events, samples, sample);
    return ticks != BATCH_FAILED;
}

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Leaves each quantity's samples in order. */
static bool take_samples(const struct workload *workload, series samples)
{
    for (unsigned i = 0; i < WARM_UP_BATCHES; i++)
        if (!take_sample(workload, samples, 0, false))
            return false;
    for (unsigned i = 0; i < workload->samples; i++)
        if (!take_sample(workload, samples, i, workload->operations > 0))
            return false;
    for (unsigned i = 0; i < QUANTITY_COUNT; i++)
        qsort(samples[i], workload->samples, sizeof(double), compare);
    return true;
}

static uint64_t do_nothing(const void *context, unsigned operations)
{
    (void)context;
    (void)operations;
    return 0;
}

bool measure(const struct workload *workload)
{
    /* Reading the counts is a system call, and so is itself counted: an empty batch says how. */
    const struct workload empty = {.samples = 5, .run = do_nothing};
    series baseline;
    series samples;

    if (!is_wanted(workload->name))
        return true;
    if (!take_samples(workload, samples) || !take_samples(&empty, baseline))
        return false;

    unsigned last = workload->samples - 1;
    double operations = workload->operations;
    double median[QUANTITY_COUNT];
    for (unsigned i = 0; i < QUANTITY_COUNT; i++)
        median[i] = (samples[i][last / 2] - baseline[i][empty.samples / 2]) / operations;

    report_row(&(struct result){
        .name = workload->name,
        .samples = workload->samples,
        .operations = workload->operations,
        .median = median[TICKS],
        .spread = (samples[TICKS][last - last / 4] - samples[TICKS][last / 4]) / operations,
        .min = samples[TICKS][0] / operations,
        .max = samples[TICKS][last] / operations,
        .wrpkru = median[WRPKRU],
        .cr3_writes = median[CR3_WRITES],
        .ring_crossings = median[RING_CROSSINGS],
        .gate_calls = median[GATE_CALLS],
    });
    return true;
}
