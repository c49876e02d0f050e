/* bench http: one client fetches a 1 KiB page from httpd. The figure covers both, and all between.
 */
#include <stdio.h>
#include <string.h>

#include "../httpload/load.h"
#include "../httpload/placements.h"
#include "bench.h"
#include "helper.h"
#include "sampler.h"

#define PAGE "/1k.html"

struct arrangement {
    const char *name;
    enum placement servers;
    enum placement applications; /* httpd, and this process as the client */
};

static const struct arrangement arrangements[] = {
    {"user", PLACEMENT_USER, PLACEMENT_USER},
    {"kernel", PLACEMENT_KERNEL, PLACEMENT_USER},
    {"lifted", PLACEMENT_KERNEL, PLACEMENT_KERNEL},
};

static bool arrange(const struct placements *saved, const struct arrangement *arrangement)
{
    for (unsigned i = 0; i < WEB_SERVER_COUNT; i++)
        if (placements_move(saved, i, arrangement->servers, NULL) < 0)
            return false;
    return placements_move(saved, WEB_HTTPD, arrangement->applications, NULL) >= 0 &&
           place_self(arrangement->applications);
}

static uint64_t time_requests(const void *context, unsigned operations)
{
    struct load *const *load = context;

    uint64_t start = fenced_ticks();
    const struct load_totals *totals = load_run(*load, operations);
    uint64_t ticks = fenced_ticks() - start;
    if (totals->failed) {
        complain("a request for " PAGE " failed: %s", totals->first_failure);
        return BATCH_FAILED;
    }
    return ticks;
}

static bool measure_requests(const char *name, bool close)
{
    const struct load_plan plan = {
        .root = "/www",
        .target = PAGE,
        .port = 80,
        .clients = 1,
        .close = close,
    };
    struct load *load;

    int error = load_create(&plan, &load);
    if (error)
        return complain("cannot make requests: %s", strerror(-error));
    bool measured = measure(&(struct workload){
        .name = name,
        .operations = process_page()->clock_unit == CLOCK_EMULATED_TICKS ? 8 : 32,
        .samples = 15,
        .run = time_requests,
        .context = &load,
    });
    load_destroy(load);
    return measured;
}

static bool measure_case(const struct placements *saved, const struct arrangement *arrangement,
                         bool close)
{
    static char name[32];

    snprintf(name, sizeof(name), "%s-%s", close ? "close" : "keepalive", arrangement->name);
    begin_case(name);
    return !is_wanted(name) || (arrange(saved, arrangement) && measure_requests(name, close));
}

bool bench_http(void)
{
    struct placements saved;
    if (!placements_save(&saved, "bench"))
        return false;

    bool all = true;
    for (int close = 0; close <= 1; close++)
        for (size_t i = 0; i < COUNT_OF(arrangements); i++)
            all &= measure_case(&saved, &arrangements[i], close);
    return placements_restore(&saved) && all;
}
