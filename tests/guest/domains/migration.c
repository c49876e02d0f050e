/* Moving a process whatever it is in the middle of. */
#include "puppet.h"

#define RING_OF(placement) ((placement) == PLACEMENT_KERNEL ? 0 : 3)

/* One of the other two. */
static enum placement other(enum placement placement, unsigned which)
{
    return (placement + 1 + which % 2) % PLACEMENT_COUNT;
}

TEST(a_process_sees_its_ring_change_and_its_heap_stay)
{
    struct puppet puppet = puppet_start(PLACEMENT_KERNEL);

    CHECK_EQ(tell(&puppet, DO_RING, 0, 0, 0), 0);
    CHECK_EQ(tell(&puppet, DO_FILL_HEAP, 5 << 20, 0, 0), 1);
    for_each_placement(placement) {
        place(puppet.pid, placement);
        place_self(other(placement, 0));
        CHECK_EQ(tell(&puppet, DO_RING, 0, 0, 0), RING_OF(placement));
        CHECK_EQ(current_ring(), RING_OF(other(placement, 0)));
        CHECK_EQ(tell(&puppet, DO_CHECK_HEAP, 0, 0, 0), 1);
        CHECK_EQ(usys_system_audit(), 0);
    }
    puppet_stop(&puppet);
}

TEST(moving_back_under_the_same_key_changes_no_page)
{
    struct puppet puppet = puppet_start(PLACEMENT_KERNEL);
    unsigned key = puppet_info(&puppet).key;
    struct migration_cost cost;

    place(puppet.pid, PLACEMENT_USER);
    tell(&puppet, DO_FILL_HEAP, 1 << 20, 0, 0);
    CHECK_EQ(process_migrate_pid(puppet.pid, PLACEMENT_KERNEL, &cost, NULL), 1);
    CHECK_EQ(cost.key, key);
    CHECK_EQ(cost.entries_rekeyed, 0);
    CHECK_EQ(tell(&puppet, DO_CHECK_HEAP, 0, 0, 0), 1);
    puppet_stop(&puppet);
}

/* A call goes through `middle` into `last` and stays there while `moved` of the three move. */
static void move_mid_call(enum placement start, enum placement to, enum order stay, unsigned moved)
{
    struct puppet middle = puppet_start(start);
    struct puppet last = puppet_start(start);
    struct errand errand = {.puppet = &middle, .order = DO_FORWARD, .a = stay};
    const uint32_t pids[] = {process_page()->pid, middle.pid, last.pid};

    place_self(start);
    tell(&middle, DO_CONNECT, last.pid, 0, 0);
    errand_start(&errand);
    CHECK(stat_becomes(&last, STAT_INSIDE, 1));
    for (unsigned i = 0; i < 3; i++)
        if (moved >> i & 1)
            place(pids[i], to);
    tell(&last, DO_RELEASE, 0, 0, 0);
    CHECK_EQ(errand_finish(&errand), 1 + RING_OF(moved & 4 ? to : start));
    puppet_stop(&middle);
    puppet_stop(&last);
    place_self(PLACEMENT_USER);
}

TEST(any_part_of_a_chain_moves_in_the_middle_of_a_call)
{
    for_each_placement(start)
        for (unsigned moved = 1; moved < 8; moved++)
            for (unsigned which = 0; which < 2; which++)
                move_mid_call(start, other(start, which), (moved + which) % 2 ? DO_BLOCK : DO_SPIN,
                              moved);
}

static struct {
    struct puppet middle;
    volatile bool stop;
    long calls;
    long wrong;
} load;

static void keep_calling(void)
{
    for (uint64_t i = 0; !load.stop; i++) {
        long mixed = tell(&load.middle, DO_FORWARD, DO_MIX, i, ~i);
        long count = tell(&load.middle, DO_FORWARD, DO_COUNT, 0, 0);
        __atomic_add_fetch(&load.wrong, mixed != mix(i, ~i, 0) || count <= 0, __ATOMIC_RELAXED);
        __atomic_add_fetch(&load.calls, 1, __ATOMIC_RELAXED);
    }
    usys_thread_exit();
}

/* These threads spend nearly all their time in gates, so that is where the timer finds them. */
TEST(no_call_is_lost_or_repeated_while_its_gates_are_replaced)
{
    struct puppet last = puppet_start(PLACEMENT_KERNEL);
    cap_t threads[2];

    load.middle = puppet_start(PLACEMENT_KERNEL);
    const uint32_t pids[] = {process_page()->pid, load.middle.pid, last.pid};
    tell(&load.middle, DO_CONNECT, last.pid, 0, 0);
    place_self(PLACEMENT_KERNEL);
    for (size_t i = 0; i < 2; i++)
        threads[i] = (cap_t)usys_thread_create((uintptr_t)keep_calling, 0);
    for (unsigned round = 0; round < 90; round++) {
        enum placement home = (PLACEMENT_KERNEL + round / 30) % PLACEMENT_COUNT;
        usys_yield();
        place(pids[round % 3], other(home, round / 3));
        if (round % 2)
            usys_yield();
        place(pids[round % 3], home);
    }
    load.stop = true;
    for (size_t i = 0; i < 2; i++)
        CHECK_EQ(usys_thread_join(threads[i], DEADLINE_NEVER), 0);

    CHECK(load.calls > 0);
    CHECK_EQ(load.wrong, 0);
    CHECK_EQ(tell(&last, DO_COUNT, 0, 0, 0), load.calls + 1);
    puppet_stop(&load.middle);
    puppet_stop(&last);
    place_self(PLACEMENT_USER);
}
