/* "front" may spin for 200 ms and "back" for 600 ms. */
#include <cases.h>

#include "fragile.h"

#define SHORT_CALL_NS (20 * MS)

static void place_both(enum placement placement)
{
    CHECK(process_migrate("front", placement, NULL, NULL) >= 0);
    CHECK(process_migrate("back", placement, NULL, NULL) >= 0);
}

static void check_who_is_restarted(enum deed deed, uint64_t argument, struct service *culprit)
{
    struct service *bystander = culprit == &front ? &back : &front;

    for (int placement = PLACEMENT_USER; placement <= PLACEMENT_KERNEL; placement++) {
        long culprit_pid = ask(culprit, TELL_PID, 0);
        long bystander_pid = ask(bystander, TELL_PID, 0);
        place_both(placement);
        deadline_t start = clock_now();

        CHECK_EQ(ask(&front, deed, argument), -EOWNERDEAD);
        CHECK(clock_now() - start >= (culprit == &front ? 200 : 600) * MS);
        CHECK(ask(culprit, TELL_PID, 0) > culprit_pid);
        CHECK_EQ(describe(culprit).info.placement, placement);
        CHECK_EQ(ask(bystander, TELL_PID, 0), bystander_pid);
    }
}

TEST(a_spinning_server_is_restarted)
{
    check_who_is_restarted(SPIN, 0, &front);
}

TEST(yielding_is_still_spinning)
{
    check_who_is_restarted(SPIN_YIELDING, 0, &front);
}

TEST(spinning_on_calls_blames_the_caller)
{
    check_who_is_restarted(SPIN_CALLING, 0, &front);
}

TEST(a_server_is_not_blamed_for_its_callee)
{
    check_who_is_restarted(PASS_ON, SPIN, &back);
}

TEST(many_short_calls_are_not_spinning)
{
    long pid = ask(&front, TELL_PID, 0);

    for (int i = 0; i < 50; i++)
        CHECK_EQ(ask(&front, WORK, deadline_after(SHORT_CALL_NS)), pid);
}

/* Each is the first call at the same endpoint, so the count of calls is the same every time. */
TEST(nor_are_short_calls_on_fresh_connections)
{
    long pid = ask(&front, TELL_PID, 0);
    ipc_struct_t connection;

    for (int i = 0; i < 50; i++) {
        REQUIRE(service_connect(&connection, "front", 0) == 0);
        CHECK_EQ(ipc_call_words(&connection, WORK, deadline_after(SHORT_CALL_NS), 0, 0), pid);
        ipc_close_connection(&connection);
    }
}

TEST(nor_is_a_long_call_that_blocks)
{
    long pid = ask(&front, TELL_PID, 0);

    CHECK_EQ(ask(&front, WORK_AND_REST, deadline_after(1200 * MS)), pid);
}

/*
 * The calls last up to twice the deadline, but share one CPU. They all end together, or one that
 * began late would be left with the CPU to itself.
 */
TEST(time_off_the_cpu_does_not_count)
{
    struct errand errands[32];
    long pid = ask(&front, TELL_PID, 0);

    REQUIRE(usys_thread_set_affinity(1) == 0);
    deadline_t end = deadline_after(400 * MS);
    for (int i = 0; i < 32; i++) {
        errands[i] = (struct errand){.server = &front, .deed = WORK, .argument = end};
        errand_start(&errands[i]);
    }
    for (int i = 0; i < 32; i++)
        CHECK_EQ(errand_finish(&errands[i]), pid);
    CHECK_EQ(usys_thread_set_affinity(UINT32_MAX), 0);
}

TEST(a_process_cannot_set_its_own_deadline)
{
    CHECK_EQ(usys_cap_group_limit_spin(CAP_SELF, 0), -EACCES);
}
