#include "requests.h"

#include <string.h>

#include "../httpload/load.h"
#include "bench.h"
#include "sampler.h"

#define PAGE "/1k.html"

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

bool measure_requests_on(const char *name, uint16_t port, bool close)
{
    const struct load_plan plan = {
        .root = "/www",
        .target = PAGE,
        .port = port,
        .clients = 1,
        .close = close,
    };
    struct load *load;

    int error = load_create(&plan, &load);
    if (error)
        return complain("cannot make requests: %s", strerror(-error));
    bool measured = measure(&(struct workload){
        .name = name,
        .operations = machine_clock() == CLOCK_EMULATED_TICKS ? 8 : 32,
        .samples = 15,
        .run = time_requests,
        .context = &load,
    });
    load_destroy(load);
    return measured;
}

bool measure_requests(const char *name, bool close)
{
    return measure_requests_on(name, 80, close);
}

bool measure_keepalive(const char *name, uint16_t port)
{
    return measure_requests_on(name, port, false);
}
