/*
 * bench throughput: a thread on each of N CPUs calls one server, on one connection. The figure is
 * the time that a batch takes over all the calls in it, so it halves if twice the CPUs do twice the
 * work.
 */
#include <pthread.h>
#include <stdio.h>

#include "arrangement.h"
#include "bench.h"
#include "helper.h"
#include "sampler.h"

#define MOST_CPUS 32 /* an affinity mask has no more bits */

static struct helper server;
static unsigned cpus_in_use;
static _Atomic unsigned batches_begun;
static _Atomic unsigned threads_done;
static _Atomic bool failed;
static _Atomic bool is_over;

/* Enough that starting and ending together costs little. */
static unsigned calls_per_thread(void)
{
    return 16 * short_batch();
}

static void do_share(void)
{
    if (helper_time_calls(&server, calls_per_thread()) == BATCH_FAILED)
        failed = true;
    threads_done++;
}

/* It spins between batches, since waking it would take longer than many calls. */
static void *work(void *cpu)
{
    if (usys_thread_set_affinity(1u << (uintptr_t)cpu) < 0)
        failed = true;
    for (unsigned batches = 0; !is_over; __builtin_ia32_pause()) {
        if (batches != batches_begun) {
            batches++;
            do_share();
        }
    }
    return NULL;
}

static uint64_t time_batch(const void *context, unsigned operations)
{
    (void)context, (void)operations;
    threads_done = 0;
    uint64_t start = fenced_ticks();
    batches_begun++;
    do_share();
    while (threads_done < cpus_in_use)
        __builtin_ia32_pause();
    uint64_t ticks = fenced_ticks() - start;
    return !failed || complain("a thread could not do its share") ? ticks : BATCH_FAILED;
}

static bool measure_on_cpus(const char *name, unsigned cpus)
{
    const struct workload workload = {
        .name = name,
        .operations = cpus * calls_per_thread(),
        .samples = 15,
        .run = time_batch,
    };
    pthread_t threads[MOST_CPUS];
    uintptr_t started = 1;

    cpus_in_use = cpus;
    batches_begun = 0;
    failed = is_over = false;
    while (started < cpus && pthread_create(&threads[started], NULL, work, (void *)started) == 0)
        started++;
    bool measured = started == cpus ? measure(&workload) : complain("cannot start a thread");
    is_over = true;
    while (--started)
        pthread_join(threads[started], NULL);
    return measured;
}

static bool measure_case(unsigned cpus, const struct arrangement *where)
{
    static char name[32];

    snprintf(name, sizeof(name), "%u-%s", cpus, where->name);
    begin_case(name);
    return !is_wanted(name) || (place(server.pid, where->servers, NULL) &&
                                place_self(where->applications) && measure_on_cpus(name, cpus));
}

bool bench_throughput(void)
{
    struct system_info system = {0};

    if (usys_system_info(&system) < 0 || usys_thread_set_affinity(1) < 0)
        return complain("cannot choose a CPU");
    if (!helper_start(&server, HELPER_EMPTY, NULL))
        return false;
    bool all = true;
    for (const struct arrangement *p = possible_arrangements(); p->name; p++) {
        for (unsigned cpus = 1; cpus < system.cpus; cpus *= 2)
            all &= measure_case(cpus, p);
        all &= measure_case(system.cpus, p);
    }
    helper_stop(&server);
    return all;
}
