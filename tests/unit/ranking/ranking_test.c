/* The placement policy against made-up loads: 40 servers and 15 keys. */
#include <stdlib.h>

#include <cases.h>

#include "servers/procmgr/ranking.h"

#define SERVERS 40
#define KEYS 15
#define SAMPLES_A_SECOND 5

typedef uint64_t load(size_t server, unsigned sample);

static struct standing standings[SERVERS];
static unsigned seed;

/* Gives how many servers were put out of the kernel. */
static unsigned simulate(load *calls_in, unsigned seconds)
{
    struct standing *servers[SERVERS];
    struct exchange exchange;
    unsigned keys = KEYS;
    unsigned evictions = 0;

    seed = 1;
    memset(standings, 0, sizeof(standings));
    for (unsigned sample = 1; sample <= seconds * SAMPLES_A_SECOND; sample++) {
        uint64_t now = sample * RANKING_PERIOD_NS;
        for (size_t i = 0; i < SERVERS; i++) {
            servers[i] = &standings[i];
            standing_sample(servers[i], servers[i]->calls + calls_in(i, sample), now);
        }
        while (ranking_choose(servers, SERVERS, keys > 0, now, &exchange)) {
            if (exchange.out != RANKING_NOBODY) {
                standing_moved(servers[exchange.out], false, now);
                evictions++;
                keys++;
            }
            CHECK(keys-- > 0 && !servers[exchange.in]->in_kernel);
            standing_moved(servers[exchange.in], true, now);
        }
    }
    return evictions;
}

static uint64_t even_but_noisy(size_t server, unsigned sample)
{
    (void)server;
    (void)sample;
    return 800 + rand_r(&seed) % 400;
}

static uint64_t trickle(size_t server, unsigned sample)
{
    (void)server;
    (void)sample;
    return rand_r(&seed) % 10;
}

TEST(noise_moves_nobody)
{
    CHECK_EQ(simulate(even_but_noisy, 600), 0);
    CHECK_EQ(simulate(trickle, 600), 0);
}

static uint64_t halves_take_turns_each_second(size_t server, unsigned sample)
{
    return server % 2 == sample / SAMPLES_A_SECOND % 2 ? 1000 : 0;
}

/* Following every turn would take 15 evictions a second. */
TEST(a_load_that_flaps_is_not_followed)
{
    CHECK(simulate(halves_take_turns_each_second, 600) <= 600 * KEYS / 10);
}

static uint64_t the_last_become_hot(size_t server, unsigned sample)
{
    return server >= SERVERS - KEYS && sample > 10 * SAMPLES_A_SECOND ? 4000 : 1000;
}

TEST(a_lasting_change_is_followed_within_a_second)
{
    CHECK_EQ(simulate(the_last_become_hot, 11), KEYS);
    for (size_t i = 0; i < SERVERS; i++)
        CHECK_EQ(standings[i].in_kernel, i >= SERVERS - KEYS);
}

static uint64_t one_is_called(size_t server, unsigned sample)
{
    (void)sample;
    return server == 7 ? 100 : 0;
}

TEST(idle_servers_get_no_key)
{
    simulate(one_is_called, 5);
    for (size_t i = 0; i < SERVERS; i++)
        CHECK_EQ(standings[i].in_kernel, i == 7);
}

TEST(a_false_count_is_soon_forgotten)
{
    struct standing liar = {0};
    uint64_t now = 0;

    standing_sample(&liar, 0, now += RANKING_PERIOD_NS);
    standing_sample(&liar, UINT64_MAX, now += RANKING_PERIOD_NS);
    for (uint64_t count = 40; count > 0; count--)
        standing_sample(&liar, count, now += RANKING_PERIOD_NS);
    CHECK_EQ(liar.rate, 0);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
