/* bench apps: a request to a ported server. The figure covers it, its client and all between. */
#include <stddef.h>

#include "../httpload/placements.h"
#include "app_cases.h"
#include "arrangement.h"
#include "bench.h"
#include "helper.h"

#define MAX_ARRANGEMENTS 8

static struct placements saved;

static bool arrange(unsigned index, pid_t server)
{
    const struct arrangement *where = &possible_arrangements()[index];

    for (unsigned i = 0; i < WEB_SERVER_COUNT; i++)
        if (placements_move(&saved, i, where->servers, NULL) < 0)
            return false;
    return place((uint32_t)server, where->applications, NULL) && place_self(where->applications);
}

bool bench_apps(void)
{
    const struct arrangement *possible = possible_arrangements();
    const char *places[MAX_ARRANGEMENTS + 1] = {NULL};

    for (unsigned i = 0; i < MAX_ARRANGEMENTS && possible[i].name; i++)
        places[i] = possible[i].name;
    if (!placements_save(&saved, "bench"))
        return false;
    bool all = measure_apps(places, arrange);
    return placements_restore(&saved) && all;
}
