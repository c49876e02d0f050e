#include <stdlib.h>

#include <cases.h>

#include "servers/procmgr/affinity.h"

#define A FIRST_SHARED_SPACE
#define B (FIRST_SHARED_SPACE + 1)
#define C (FIRST_SHARED_SPACE + 2)

static struct neighbourhood all;

static void clear(void)
{
    all.count = all.tie_count = 0;
}

static size_t add(uint32_t space, bool is_movable)
{
    all.neighbours[all.count] = (struct neighbour){space, is_movable, 0};
    return all.count++;
}

static void fill(uint32_t space, int members)
{
    while (members--)
        add(space, false);
}

static void tie(size_t client, size_t server, uint64_t calls)
{
    all.ties[all.tie_count++] = (struct tie){{(uint16_t)client, (uint16_t)server}, calls};
}

TEST(calls_in_both_directions_add_up_and_a_full_space_is_passed_over)
{
    clear();
    size_t who = add(AFFINITY_NOWHERE, true);
    CHECK_EQ(affinity_best_space(&all, who), AFFINITY_NOWHERE);
    tie(who, add(A, false), 0);
    CHECK_EQ(affinity_best_space(&all, who), A);
    tie(who, add(A, false), 500);
    tie(who, add(B, false), 300);
    tie(add(B, false), who, 300);
    CHECK_EQ(affinity_best_space(&all, who), B);
    fill(B, MAX_DOMAINS - 2);
    CHECK_EQ(affinity_best_space(&all, who), A);
}

TEST(a_near_equal_does_not_draw_a_server_away_and_a_liar_overflows_nothing)
{
    clear();
    size_t who = add(A, true), rival = add(B, true);
    tie(who, add(A, true), 1000);
    tie(who, rival, 1400);
    CHECK_EQ(affinity_better_space(&all, who), AFFINITY_NOWHERE);
    tie(who, rival, UINT64_MAX);
    CHECK_EQ(affinity_better_space(&all, who), B);
}

TEST(a_server_with_nobody_to_join_stays_where_it_is)
{
    clear();
    size_t who = add(AFFINITY_NOWHERE, true);
    tie(who, add(A, false), 9999);
    fill(A, MAX_DOMAINS - 1);
    CHECK_EQ(affinity_better_space(&all, who), AFFINITY_NOWHERE);
}

TEST(a_server_that_mostly_serves_strangers_gets_no_key)
{
    clear();
    size_t who = add(AFFINITY_NOWHERE, true);
    tie(who, add(A, true), 1000);
    all.neighbours[who].calls_served = 5000;
    CHECK_EQ(affinity_better_space(&all, who), AFFINITY_NOWHERE);
    all.neighbours[who].calls_served = 2000;
    CHECK_EQ(affinity_better_space(&all, who), A);
}

/* Gives how many moved. */
static int regroup(void)
{
    int moved = 0;

    for (size_t i = 0; i < all.count; i++) {
        uint32_t space = all.neighbours[i].is_movable ? affinity_better_space(&all, i) : 0;
        if (space)
            all.neighbours[i].space = space;
        moved += space != 0;
    }
    return moved;
}

TEST(partners_in_two_full_spaces_meet_in_a_third)
{
    clear();
    tie(add(A, true), 1, 9999);
    add(B, true);
    fill(A, MAX_DOMAINS - 1);
    fill(B, MAX_DOMAINS - 1);
    CHECK_EQ(regroup(), 2);
    CHECK(all.neighbours[0].space == C && all.neighbours[1].space == C);
}

TEST(any_crowd_comes_to_rest_and_overfills_no_space)
{
    for (unsigned seed = 1; seed <= 100; seed++) {
        unsigned state = seed;
        size_t count = 2 + rand_r(&state) % 60;
        int members[MAX_SPACES] = {0};
        int rounds = 0;

        clear();
        for (size_t i = 0; i < count; i++)
            add(rand_r(&state) % 2 ? A + (uint32_t)i / MAX_DOMAINS : 0, rand_r(&state) % 5);
        for (size_t i = 1; i < 2 * count; i++) {
            size_t client = rand_r(&state) % count, server = rand_r(&state) % count;
            if (client != server)
                tie(client, server, rand_r(&state) % 9999);
        }
        while (regroup() && rounds < 50)
            rounds++;
        if (rounds == 50)
            FAIL("the crowd of seed %u never rests", seed);
        for (size_t i = 0; i < count; i++)
            CHECK(!all.neighbours[i].space || ++members[all.neighbours[i].space] <= MAX_DOMAINS);
    }
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
