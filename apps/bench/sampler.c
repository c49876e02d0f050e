#include "sampler.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <chcore/profile.h>

#include "bench.h"
#include "report.h"

#define WARM_UP_BATCHES 2
#define QUIET_NANOSECONDS 10000000 /* in which the kernel feeds the port several times */
#define MOST_WAITS_FOR_QUIET 200

/* What is recorded of each batch. */
struct series {
    figure ticks[MAX_SAMPLES];
    figure events[EVENT_COUNT][MAX_SAMPLES];
};

/*
 * A serial port with a real speed is still sending the previous row, and each byte is a VM exit
 * that would be charged to this case. The port is done when only the watchdog causes exits.
 */
static bool wait_for_quiet_console(void)
{
    uint64_t counts[EVENT_COUNT];
    uint64_t last = 0;

    for (unsigned i = 0; machine_counts_events() && i < MOST_WAITS_FOR_QUIET; i++) {
        if (!machine_read_events(counts))
            return false;
        uint64_t exits = counts[EVENT_VM_EXIT] - counts[EVENT_WATCHDOG_EXIT];
        if (exits == last)
            break;
        last = exits;
        nanosleep(&(struct timespec){.tv_nsec = QUIET_NANOSECONDS}, NULL);
    }
    return true;
}

static bool take_sample(const struct workload *workload, struct series *series, unsigned sample,
                        bool profiled)
{
    uint64_t before[EVENT_COUNT] = {0};
    uint64_t after[EVENT_COUNT] = {0};

    if ((workload->prepare && !workload->prepare(workload->context)) ||
        !machine_read_events(before))
        return false;
    if (profiled)
        profile_enter();
    uint64_t ticks = workload->run(workload->context, workload->operations);
    if (profiled)
        profile_leave(workload->operations);
    if (!machine_read_events(after))
        return false;

    series->ticks[sample] = (figure)ticks * FIGURE_ONE;
    for (unsigned i = 0; i < EVENT_COUNT; i++)
        series->events[i][sample] = (figure)(after[i] - before[i]) * FIGURE_ONE;
    return ticks != BATCH_FAILED;
}

static bool take_samples(const struct workload *workload, struct series *series)
{
    for (unsigned i = 0; i < WARM_UP_BATCHES; i++)
        if (!take_sample(workload, series, 0, false))
            return false;
    for (unsigned i = 0; i < workload->samples; i++)
        if (!take_sample(workload, series, i, workload->operations > 0))
            return false;
    return true;
}

static int compare(const void *left, const void *right)
{
    figure a = *(const figure *)left;
    figure b = *(const figure *)right;
    return (a > b) - (a < b);
}

/* Leaves the values in order. */
static figure median(figure *values, unsigned count)
{
    qsort(values, count, sizeof(*values), compare);
    return values[count / 2];
}

static figure mean(const figure *values, unsigned count)
{
    figure sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum += values[i];
    return count ? sum / count : 0;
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
    static struct series baseline;
    static struct series taken;

    if (!is_wanted(workload->name))
        return true;
    if (!wait_for_quiet_console() || !take_samples(workload, &taken) ||
        !take_samples(&empty, &baseline))
        return false;

    unsigned count = workload->samples;
    unsigned last = count - 1;
    figure raw[MAX_SAMPLES];
    struct result result = {
        .name = workload->name,
        .samples = count,
        .operations = workload->operations,
        .raw = raw,
    };
    for (unsigned i = 0; i < count; i++)
        raw[i] = taken.ticks[i] /= workload->operations;
    result.median = median(taken.ticks, count);
    result.spread = taken.ticks[last - last / 4] - taken.ticks[last / 4];
    result.min = taken.ticks[0];
    result.max = taken.ticks[last];
    /* VM exits are so rare that a median would hide them all. */
    for (unsigned i = 0; i < EVENT_COUNT; i++)
        result.events[i] = (i >= EVENT_VM_EXIT ? mean(taken.events[i], count)
                                               : median(taken.events[i], count) -
                                                     median(baseline.events[i], empty.samples)) /
                           workload->operations;
    report_row(&result);
    return true;
}
