/* bench http: a client fetches a 1 KiB page from httpd. The figure covers both and all between. */
#include <stdio.h>

#include "../httpload/placements.h"
#include "arrangement.h"
#include "bench.h"
#include "helper.h"
#include "requests.h"

static bool arrange(const struct placements *saved, const struct arrangement *arrangement)
{
    for (unsigned i = 0; i < WEB_SERVER_COUNT; i++)
        if (placements_move(saved, i, arrangement->servers, NULL) < 0)
            return false;
    return placements_move(saved, WEB_HTTPD, arrangement->applications, NULL) >= 0 &&
           place_self(arrangement->applications);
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
        for (const struct arrangement *p = possible_arrangements(); p->name; p++)
            all &= measure_case(&saved, p, close);
    return placements_restore(&saved) && all;
}
