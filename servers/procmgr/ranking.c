#include "ranking.h"

#define SECOND 1000000000ULL
#define SHORTEST_HOLD_NS SECOND
#define LONGEST_HOLD_NS (16 * SECOND)

#define LEAST_RATE 10        /* to be worth even a free key */
#define LEAST_MARGIN 50      /* calls a second; below this, chance decides who leads */
#define MOST_CALLS (1 << 30) /* believed in one sample, so that nothing overflows */

void standing_sample(struct standing *standing, uint64_t calls, uint64_t now)
{
    if (standing->sampled_at && now > standing->sampled_at) {
        uint64_t fresh = calls > standing->calls ? calls - standing->calls : 0;
        uint64_t elapsed = now - standing->sampled_at;
        if (fresh > MOST_CALLS)
            fresh = MOST_CALLS;
        if (elapsed < RANKING_PERIOD_NS)
            elapsed = RANKING_PERIOD_NS;
        standing->rate = (standing->rate + fresh * SECOND / elapsed) / 2;
    }
    standing->calls = calls;
    standing->sampled_at = now;
}

void standing_moved(struct standing *standing, bool in_kernel, uint64_t now)
{
    uint64_t rests = (now - standing->moved_at) / (2 * standing->hold_ns + SECOND);

    /* Each long rest halves the hold, and a move without one doubles it. */
    if (rests == 0 && standing->hold_ns < LONGEST_HOLD_NS)
        standing->hold_ns *= 2;
    for (; rests && standing->hold_ns > SHORTEST_HOLD_NS; rests--)
        standing->hold_ns /= 2;
    if (!standing->hold_ns)
        standing->hold_ns = SHORTEST_HOLD_NS;
    standing->moved_at = now;
    standing->in_kernel = in_kernel;
}

bool ranking_is_called(const struct standing *standing)
{
    return standing->rate >= LEAST_RATE;
}

static bool is_held(const struct standing *standing, uint64_t now)
{
    return now - standing->moved_at < standing->hold_ns;
}

bool ranking_choose(struct standing *const servers[], size_t count, bool key_is_free, uint64_t now,
                    struct exchange *exchange)
{
    size_t in = RANKING_NOBODY;
    size_t out = RANKING_NOBODY;
    uint64_t total = 0;

    for (size_t i = 0; i < count; i++) {
        const struct standing *server = servers[i];
        total += server->rate;
        if (is_held(server, now))
            continue;
        if (!server->in_kernel && (in == RANKING_NOBODY || server->rate > servers[in]->rate))
            in = i;
        if (server->in_kernel && (out == RANKING_NOBODY || server->rate < servers[out]->rate))
            out = i;
    }
    *exchange = (struct exchange){.in = in, .out = key_is_free ? RANKING_NOBODY : out};
    if (in == RANKING_NOBODY || !ranking_is_called(servers[in]))
        return false;
    if (key_is_free)
        return true;

    uint64_t margin = total / 100 > LEAST_MARGIN ? total / 100 : LEAST_MARGIN;
    return out != RANKING_NOBODY && servers[in]->rate >= servers[out]->rate * 3 / 2 + margin;
}

size_t ranking_coldest(struct standing *const servers[], size_t count)
{
    size_t coldest = RANKING_NOBODY;

    for (size_t i = 0; i < count; i++)
        if (servers[i]->in_kernel &&
            (coldest == RANKING_NOBODY || servers[i]->rate < servers[coldest]->rate))
            coldest = i;
    return coldest;
}
