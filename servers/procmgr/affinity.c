#include "affinity.h"

#define LEAST_CALLS 100         /* to be worth a move */
#define MOST_CALLS (1ULL << 40) /* believed of one connection, so that nothing overflows */

/* By space. The entries for AFFINITY_NOWHERE are of those that are not placed `shared`. */
struct survey {
    uint8_t members[MAX_SPACES];
    uint64_t calls[MAX_SPACES];
    uint64_t calls_with_movables[MAX_SPACES];
};

static void take_survey(struct survey *survey, const struct neighbourhood *all, size_t who)
{
    *survey = (struct survey){0};
    for (size_t i = 0; i < all->count; i++)
        survey->members[all->neighbours[i].space]++;
    for (const struct tie *tie = all->ties; tie < all->ties + all->tie_count; tie++) {
        if (tie->ends[0] != who && tie->ends[1] != who)
            continue;
        const struct neighbour *other = &all->neighbours[tie->ends[tie->ends[0] == who]];
        /* A connection that has carried nothing yet still says more than none. */
        uint64_t calls = 1 + (tie->calls < MOST_CALLS ? tie->calls : MOST_CALLS);
        survey->calls[other->space] += calls;
        survey->calls_with_movables[other->space] += other->is_movable ? calls : 0;
    }
}

static bool has_room(const struct survey *survey, uint32_t space)
{
    return survey->members[space] < MAX_DOMAINS;
}

/* The space for which `calls` is greatest, among those that have room or among the full ones. */
static uint32_t most_called(const struct survey *survey, const uint64_t *calls, bool with_room)
{
    uint32_t best = AFFINITY_NOWHERE;
    uint64_t most = 0;

    for (uint32_t space = FIRST_SHARED_SPACE; space < MAX_SPACES; space++) {
        if (calls[space] > most && has_room(survey, space) == with_room) {
            best = space;
            most = calls[space];
        }
    }
    return best;
}

static uint32_t empty_space(const struct survey *survey)
{
    uint32_t space = FIRST_SHARED_SPACE;

    while (space < MAX_SPACES && survey->members[space])
        space++;
    return space < MAX_SPACES ? space : AFFINITY_NOWHERE;
}

uint32_t affinity_best_space(const struct neighbourhood *all, size_t who)
{
    struct survey survey;

    take_survey(&survey, all, who);
    return most_called(&survey, survey.calls, true);
}

uint32_t affinity_better_space(const struct neighbourhood *all, size_t who)
{
    uint32_t own = all->neighbours[who].space;
    struct survey survey;

    take_survey(&survey, all, who);
    /* Near equals must not swap, and a first key makes the calls from other spaces dearer. */
    uint64_t needed =
        LEAST_CALLS + (own ? survey.calls[own] * 3 / 2 : all->neighbours[who].calls_served / 4);
    uint32_t open = most_called(&survey, survey.calls, true);
    if (open && survey.calls[open] > needed)
        return open;

    /*
     * It cannot go to its partners, so it goes where they can follow. If it left any behind, it
     * would be drawn back whenever those others did not come.
     */
    if (own && (has_room(&survey, own) || survey.calls[own] > LEAST_CALLS))
        return AFFINITY_NOWHERE;
    uint32_t full = most_called(&survey, survey.calls_with_movables, false);
    bool has_partners = survey.calls_with_movables[AFFINITY_NOWHERE] > needed ||
                        (full && survey.calls_with_movables[full] > needed);
    return has_partners ? empty_space(&survey) : AFFINITY_NOWHERE;
}
