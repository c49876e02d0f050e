/* A process dies at some place in a chain of calls, and the others go on. */
#include <signal.h>

#include "puppet.h"

TEST(a_server_that_dies_mid_call_gives_its_caller_an_error)
{
    for_each_placement(ours) {
        for_each_placement(theirs) {
            struct puppet middle = puppet_start(ours);
            struct puppet last = puppet_start(theirs);

            tell(&middle, DO_CONNECT, last.pid, 0, 0);
            CHECK_EQ(tell(&middle, DO_FORWARD, DO_CRASH, 0, 0), -EOWNERDEAD);
            CHECK_EQ(tell(&middle, DO_FORWARD, DO_COUNT, 0, 0), -EOWNERDEAD);
            CHECK(puppet_died(&last, "invalid instruction"));
            CHECK(puppet_is_well(&middle));
            puppet_stop(&middle);
        }
    }
}

TEST(killing_a_server_frees_callers_that_block_or_spin_in_it)
{
    for_each_placement(placement) {
        place_self(placement);
        struct puppet server = puppet_start(placement);
        struct errand blocked = {.puppet = &server, .order = DO_BLOCK};
        struct errand spinning = {.puppet = &server, .order = DO_SPIN};

        errand_start(&blocked);
        errand_start(&spinning);
        CHECK(stat_becomes(&server, STAT_INSIDE, 2));
        process_kill_pid(server.pid, SIGKILL, 0, NULL);
        CHECK_EQ(errand_finish(&blocked), -EOWNERDEAD);
        CHECK_EQ(errand_finish(&spinning), -EOWNERDEAD);
        puppet_stop(&server);
    }
    place_self(PLACEMENT_USER);
}

/* The server finishes first, and only then hears that the badge is gone. */
static void kill_the_middle(enum placement placement, enum order stay)
{
    struct puppet middle = puppet_start(placement);
    struct puppet last = puppet_start(placement);
    struct errand errand = {.puppet = &middle, .order = DO_FORWARD, .a = stay};

    tell(&middle, DO_CONNECT, last.pid, 0, 0);
    errand_start(&errand);
    CHECK(stat_becomes(&last, STAT_INSIDE, 1));
    process_kill_pid(middle.pid, SIGKILL, 0, NULL);
    if (stay == DO_SPIN) {
        usys_yield();
        CHECK_EQ(tell(&last, DO_STAT, STAT_CLOSED, 0, 0), 0);
        tell(&last, DO_RELEASE, 0, 0, 0);
    }
    CHECK_EQ(errand_finish(&errand), -EOWNERDEAD);
    CHECK(stat_becomes(&last, STAT_CLOSED, 1));
    CHECK_EQ(tell(&last, DO_STAT, STAT_CANCELLED, 0, 0), stay == DO_BLOCK);
    CHECK_EQ(tell(&last, DO_STAT, STAT_INSIDE_WHEN_CLOSED, 0, 0), 0);
    puppet_stop(&middle);
    puppet_stop(&last);
}

TEST(a_thread_whose_client_died_finishes_in_the_server)
{
    for_each_placement(placement) {
        kill_the_middle(placement, DO_BLOCK);
        kill_the_middle(placement, DO_SPIN);
    }
}

TEST(closing_a_connection_cancels_the_waits_of_its_calls)
{
    for_each_placement(placement) {
        place_self(placement);
        struct puppet server = puppet_start(placement);
        struct errand errand = {.puppet = &server, .order = DO_BLOCK};

        errand_start(&errand);
        CHECK(stat_becomes(&server, STAT_INSIDE, 1));
        ipc_close_connection(&server.connection);
        CHECK_EQ(errand_finish(&errand), -ECANCELED);
        puppet_stop(&server);
    }
    place_self(PLACEMENT_USER);
}

TEST(the_dead_leave_no_memory_or_key_behind)
{
    struct system_info before, after;

    for (int round = 0; round < 2; round++) { /* the first warms this process and procmgr up */
        usys_system_info(&before);
        for_each_placement(placement) {
            kill_the_middle(placement, DO_BLOCK);
            kill_the_middle(placement, DO_SPIN);
        }
        usys_sleep(deadline_after(100000000)); /* procmgr hears of closed badges in its own time */
        usys_system_info(&after);
    }
    CHECK_EQ(after.free_bytes, before.free_bytes);
    CHECK_EQ(after.available_bytes, before.available_bytes);
    CHECK_EQ(after.free_keys, before.free_keys);
    CHECK_EQ(after.threads, before.threads);
}
