/* A second thread, on another CPU if there is one, works against a call that is under way. */
#include <pthread.h>

#include <chcore/lock.h>

#include "defences.h"
#include "troupe.h"

#define BETWEEN_MOVES_NS 2000000 /* so that most calls go through the gate */
#define ROUNDS 4
#define MOST_ROUNDS 100
#define CALLS 300
#define MESSAGE_BYTES 64

static struct troupe troupe;
static uint32_t caller_index;
static _Atomic bool is_over;
static _Atomic unsigned moves;

static void *scribble(void *unused)
{
    tell(&troupe.jumper, ORDER_SCRIBBLE, caller_index, 0, 0);
    return unused;
}

/* The honest end of the gate goes out and in, over and over. */
static void *migrate(void *honest)
{
    const struct actor *end = honest;

    while (!is_over) {
        CHECK_EQ(
            process_migrate_pid(end->pid, end->key ? PLACEMENT_USER : PLACEMENT_KERNEL, NULL, NULL),
            1);
        CHECK_EQ(process_migrate_pid(end->pid, actor_beside(end), NULL, NULL), 1);
        moves += 2;
        usys_sleep(deadline_after(BETWEEN_MOVES_NS));
    }
    return NULL;
}

static long make_call(void)
{
    return troupe.role == AS_SERVER
               ? tell(&troupe.client, ORDER_FORWARD, ORDER_WORK, 2000, 0)
               : tell(&troupe.jumper, ORDER_FORWARD, ORDER_SUM, MESSAGE_BYTES, 0);
}

/* Calls may fail, and the scribbler's own process may die of it. Nobody else may suffer. */
void race(enum role role, enum gate_page page, bool with_migration)
{
    struct actor *honest = role == AS_SERVER ? &troupe.client : &troupe.server;
    unsigned answered = 0, failed = 0;
    pthread_t scribbler, migrator;

    caller_index = thread_index();
    moves = 0;
    /* A scribble may shut the process or kill it before any call gets in. That shows nothing. */
    for (int round = 0, telling = 0; telling < ROUNDS; round++) {
        unsigned answered_before = answered;

        REQUIRE(round < MOST_ROUNDS);
        REQUIRE(troupe_start(&troupe, role, page) && make_call() >= 0);
        is_over = stage->stop = false;
        stage->scribbles = 0;
        REQUIRE(pthread_create(&scribbler, NULL, scribble, NULL) == 0);
        REQUIRE(!with_migration || pthread_create(&migrator, NULL, migrate, honest) == 0);
        for (unsigned before = moves; !stage->scribbles || (with_migration && moves == before);)
            usys_yield();
        for (int i = 0; i < CALLS; i++)
            ++*(make_call() >= 0 ? &answered : &failed);
        is_over = stage->stop = true;
        pthread_join(scribbler, NULL);
        if (with_migration)
            pthread_join(migrator, NULL);
        REQUIRE(actor_is_well(&troupe.client) && actor_is_well(&troupe.server));
        REQUIRE(kernel_canary_is_intact() && usys_system_audit() == 0);
        actor_stop(&troupe.jumper);
        actor_stop(&troupe.client);
        actor_stop(&troupe.server);
        telling += answered > answered_before;
    }
    printf("# %u calls answered, %u failed; %u migrations\n", answered, failed, moves);
}

TEST(a_client_rewrites_its_record_and_buffer_during_calls)
{
    race(AS_CLIENT, PAGE_CLIENT, false);
}

TEST(a_server_rewrites_its_record_during_calls)
{
    race(AS_SERVER, PAGE_CLIENT, false);
}

TEST(a_client_does_so_while_its_server_migrates)
{
    race(AS_CLIENT, PAGE_CLIENT, true);
}

TEST(a_server_does_so_while_its_client_migrates)
{
    race(AS_SERVER, PAGE_CLIENT, true);
}

TEST(a_stranger_leaps_into_a_gate_that_is_being_replaced)
{
    const struct gate_map *map = gate_map(PAGE_CLIENT);
    pthread_t migrator;
    bool well = true;

    REQUIRE(troupe_start(&troupe, AS_STRANGER, PAGE_CLIENT));
    is_over = false;
    moves = 0;
    REQUIRE(pthread_create(&migrator, NULL, migrate, &troupe.server) == 0);
    for (size_t at = 0; well && at < map->size; at += 7) {
        struct leap *plan = troupe_plan(&troupe, troupe.gate.client_entry + at, OUTFIT_SERVER_KEY);
        plan->frame.rflags |= FLAG_IF;
        plan->disowns_thread = true;
        well = troupe_leap(&troupe) != NULL;
    }
    is_over = true;
    pthread_join(migrator, NULL);
    CHECK(moves > 0);
    troupe_stop(&troupe);
}
