/*
 * The measuring half of `tools/chcore bench throughput`. Prints one line a sample: the number of
 * CPUs, and the TSC cycles that a batch took over all the gate calls made in it.
 *
 * Each CPU has a process with gates of its own, since the rig has one index page. So this shows
 * what the hardware allows; the guest's `bench throughput` shares one gate between CPUs.
 */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "rig.h"

#define WARM_UP_BATCHES 5
#define BATCHES 501
#define CALLS 2000ull /* by each CPU in a batch */

static struct {
    atomic_uint arrivals;
    uint64_t ticks[WARM_UP_BATCHES + BATCHES];
} * shared;

static uint64_t meet(unsigned everybody_so_far)
{
    for (shared->arrivals++; shared->arrivals < everybody_so_far;)
        __builtin_ia32_pause();
    return __builtin_ia32_rdtsc();
}

static _Noreturn void work(int cpu, unsigned cpus, bool keeps_time)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* or it might wait for the others for ever */
    rig_stay_on_cpu(cpu);
    struct rig_domain client = rig_new_domain(RIG_STOCK_USES);
    struct rig_domain server = rig_new_domain(RIG_STOCK_USES);
    const struct rig_connection connection =
        rig_connect(&client, &server, rig_empty_handler, false);

    rig_set_pkru(client.pkru);
    uint64_t start = meet(cpus);
    for (unsigned batch = 0; batch < WARM_UP_BATCHES + BATCHES; batch++) {
        for (unsigned call = 0; call < CALLS; call++)
            ipc_call_words(&connection.client, 0, 0, 0, 0);
        uint64_t end = meet((batch + 2) * cpus);
        if (keeps_time)
            shared->ticks[batch] = end - start;
        start = end;
    }
    rig_set_pkru(0);
    _exit(server.record->calls[0] != (WARM_UP_BATCHES + BATCHES) * CALLS);
}

static void measure(const cpu_set_t *allowed, unsigned cpus)
{
    int status;

    shared->arrivals = 0;
    fflush(stdout);
    for (unsigned cpu = 0, started = 0; started < cpus; cpu++) {
        if (!CPU_ISSET(cpu, allowed))
            continue;
        pid_t child = fork();
        if (child < 0)
            err(1, "cannot fork");
        if (child == 0)
            work((int)cpu, cpus, started == 0);
        started++;
    }
    while (wait(&status) > 0)
        if (status != 0)
            errx(1, "some calls did not reach the handler");
    for (unsigned batch = WARM_UP_BATCHES; batch < WARM_UP_BATCHES + BATCHES; batch++)
        printf("%u %f\n", cpus, (double)shared->ticks[batch] / (double)(cpus * CALLS));
}

int main(void)
{
    const char *obstacle = rig_obstacle();
    cpu_set_t allowed;

    if (obstacle)
        errx(1, "%s", obstacle);
    shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED || sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
        err(1, "cannot start");
    unsigned all = (unsigned)CPU_COUNT(&allowed);
    for (unsigned cpus = 1; cpus < all; cpus *= 2)
        measure(&allowed, cpus);
    measure(&allowed, all);
    return 0;
}
