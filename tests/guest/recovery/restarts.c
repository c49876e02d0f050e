#include <signal.h>

#include <cases.h>

#include <chcore/link.h>

#include "fragile.h"

/* Leaves a call waiting in "back", having come through "front" or not. */
static void block_in_back(struct errand *errand, bool through_front)
{
    struct process_entry entry = describe(&back);
    uint64_t calls = entry.info.calls_served;

    *errand = (struct errand){.server = through_front ? &front : &back,
                              .deed = through_front ? PASS_ON : BLOCK,
                              .argument = BLOCK};
    errand_start(errand);
    while (process_describe(entry.info.pid, &entry) == 0 && entry.info.calls_served == calls)
        usys_sleep(deadline_after(MS));
}

TEST(a_crashed_server_returns_to_where_it_was_moved)
{
    for (int placement = PLACEMENT_USER; placement <= PLACEMENT_KERNEL; placement++) {
        CHECK(process_pin("front", placement, NULL, NULL) >= 0);
        struct process_entry before = describe(&front);
        CHECK_EQ(ask(&front, CRASH, 0), -EOWNERDEAD);
        struct process_entry after = describe(&front);
        CHECK_EQ(after.restarts, before.restarts + 1);
        CHECK_EQ(after.info.placement, placement);
        CHECK(after.pinned);
    }
}

TEST(a_server_that_exits_is_restarted_too)
{
    long pid = ask(&front, TELL_PID, 0);

    CHECK_EQ(ask(&front, EXIT, 0), -EOWNERDEAD);
    CHECK(ask(&front, TELL_PID, 0) > pid);
}

TEST(a_call_in_flight_fails_and_is_not_run_again)
{
    struct errand errand;

    block_in_back(&errand, false);
    kill_server("back");
    CHECK_EQ(errand_finish(&errand), -EOWNERDEAD);
    CHECK_EQ(ask(&back, TELL_CALLS, 0), 1);
}

TEST(a_kept_link_never_reaches_the_successor)
{
    struct link *old = NULL;

    REQUIRE(link_acquire(&back, &old) == 0);
    kill_server("back");
    CHECK_EQ(ask(&back, TELL_CALLS, 0), 1);
    CHECK_EQ(ipc_call_words(&old->connection, TELL_PID, 0, 0, 0), -EOWNERDEAD);
    link_release(old);
}

TEST(either_server_of_a_chain_may_die_in_any_placement)
{
    for (unsigned choice = 0; choice < 8; choice++) {
        struct service *victim = choice & 4 ? &front : &back;
        struct service *bystander = choice & 4 ? &back : &front;
        struct errand errand;

        CHECK(process_migrate("front", choice & 1, NULL, NULL) >= 0);
        CHECK(process_migrate("back", choice >> 1 & 1, NULL, NULL) >= 0);
        long pid = ask(bystander, TELL_PID, 0);
        block_in_back(&errand, true);
        kill_server(victim->name);
        CHECK_EQ(errand_finish(&errand), -EOWNERDEAD);
        CHECK_EQ(ask(bystander, TELL_PID, 0), pid);
        CHECK_EQ(ask(&front, PASS_ON, TELL_PID), ask(&back, TELL_PID, 0));
    }
}

/* Its line says restarts=3,backoff=150ms. */
TEST(pauses_double_and_then_it_is_given_up)
{
    static struct service hopeless = SERVICE("hopeless", 0);
    static const uint64_t pauses[] = {0, 150 * MS, 300 * MS};

    for (int i = 0; i < 3; i++) {
        deadline_t start = clock_now();
        CHECK_EQ(ask(&hopeless, CRASH, 0), -EOWNERDEAD);
        CHECK_EQ(describe(&hopeless).restarts, 2 * i + 1);
        CHECK(clock_now() - start >= pauses[i]);
        kill_server("hopeless"); /* which neither counts nor forgives */
    }
    CHECK_EQ(ask(&hopeless, CRASH, 0), -EOWNERDEAD);
    CHECK_EQ(ask(&hopeless, TELL_PID, 0), -ENOENT);

    struct spawn_options by_hand = {.program = "/srv/hopeless",
                                    .argv = (char *[]){"hopeless", "serve", "hopeless", NULL}};
    CHECK(process_spawn(&by_hand, NULL) > 0);
    CHECK_EQ(ask(&hopeless, CRASH, 0), -EOWNERDEAD);
    CHECK(ask(&hopeless, TELL_PID, 0) > 0);
    CHECK_EQ(process_kill("hopeless", SIGKILL, KILL_NO_RESTART, NULL), 0);
    CHECK_EQ(ask(&hopeless, TELL_PID, 0), -ENOENT);
}

/* Its line says restarts=0. */
TEST(restarts_can_be_turned_off)
{
    static struct link_source once = LINK_SOURCE("once", 0); /* as <chcore/link.h> spells it */

    kill_server("once");
    CHECK_EQ(ask(&once, TELL_PID, 0), -ENOENT);
}
