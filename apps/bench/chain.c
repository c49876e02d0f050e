/* bench chain: the paper's Table 3. A ring-3 application calls a server, which calls others. */
#include <stdio.h>

#include <chcore/process.h>

#include "arrangement.h"
#include "bench.h"
#include "helper.h"
#include "sampler.h"

/* Server N calls server N - 1, so a call to it makes N calls between servers. */
#define SERVERS 3

static bool place_chain(const struct helper servers[SERVERS], int depth, enum placement placement)
{
    bool all = true;

    for (int i = 0; all && i <= depth; i++)
        all = place(servers[i].pid, placement, NULL);
    return all;
}

static bool measure_chains(const struct helper servers[SERVERS], enum placement placement)
{
    for (int depth = 0; depth < SERVERS; depth++) {
        static char name[32];
        snprintf(name, sizeof(name), "%s-%d", placement_in_case_name(placement), depth);
        const struct workload workload = {
            .name = name,
            .operations = short_batch(),
            .samples = 51,
            .run = helper_time_calls,
            .context = &servers[depth],
        };

        if (!is_wanted(name))
            continue;
        begin_case(name);
        if (!place_chain(servers, depth, placement))
            return false;
        long reached = ipc_call_words(&servers[depth].connection, 0, 0, 0, 0);
        if (reached != depth)
            return complain("the chain answered %ld", reached);
        if (!measure(&workload))
            return false;
    }
    return true;
}

bool bench_chain(void)
{
    struct helper servers[SERVERS] = {0};

    bool all = place_self(PLACEMENT_USER) && helper_start(&servers[0], HELPER_EMPTY, NULL);
    for (int i = 1; all && i < SERVERS; i++)
        all = helper_start(&servers[i], HELPER_RELAY, &servers[i - 1]);
    if (all) {
        all &= measure_chains(servers, PLACEMENT_KERNEL);
        all &= calls_are_direct() || measure_chains(servers, PLACEMENT_SHARED);
        all &= calls_are_direct() || measure_chains(servers, PLACEMENT_USER);
    }
    for (int i = 0; i < SERVERS; i++)
        helper_stop(&servers[i]);
    return all;
}
