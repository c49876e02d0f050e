#include "traffic.h"

#include <pthread.h>
#include <unistd.h>

#include "../httpload/load.h"

static struct load *load;
static pthread_t thread;
static _Atomic bool stopping;
static _Atomic uint64_t answered;
static const char *_Atomic failure;

static void *make_requests(void *unused)
{
    while (!stopping && !failure) {
        const struct load_totals *totals = load_run(load, 1);
        if (totals->failed)
            failure = totals->first_failure;
        else
            answered++;
    }
    return unused;
}

int traffic_start(void)
{
    static const struct load_plan plan = {
        .root = "/www", .target = "/index.html", .port = 80, .clients = 1};
    int error = load_create(&plan, &load);

    return error ? error : -pthread_create(&thread, NULL, make_requests, NULL);
}

/* This ends, because the load gives up on a silent server. */
const char *traffic_check(void)
{
    for (uint64_t in_flight = answered + 1; answered <= in_flight && !failure;)
        usleep(1000);
    return failure;
}

uint64_t traffic_requests(void)
{
    return answered;
}

void traffic_stop(void)
{
    stopping = true;
    pthread_join(thread, NULL);
    load_destroy(load);
}
