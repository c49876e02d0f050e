/*
 * Which CPUs a change waits for. A domain holds the second CPU with interrupts off, and there is no
 * watchdog, so whatever needs that CPU cannot end before the domain lets go.
 */
#include <pthread.h>

#include <cases.h>
#include <chcore/lock.h>

#include "actor.h"

#define FIRST_CPU 1
#define SECOND_CPU 2
#define PATIENCE_NS 60000000000ull
#define BRIEFLY_NS 300000000

static struct actor holder, client, server;
static pthread_t holding_thread;

static void *hold(void *nanoseconds)
{
    usys_thread_set_affinity(SECOND_CPU);
    return (void *)tell(&holder, ORDER_HOLD_CPU, deadline_after((uintptr_t)nanoseconds), 0, 0);
}

static void start_holding(uint64_t nanoseconds)
{
    stage->stop = false;
    stage->scribbles = 0;
    pthread_create(&holding_thread, NULL, hold, (void *)nanoseconds);
    while (!stage->scribbles)
        usys_yield();
}

static bool was_still_holding(void)
{
    void *result;

    stage->stop = true;
    pthread_join(holding_thread, &result);
    return result;
}

static void map_and_unmap(void)
{
    struct map_request request = {
        .size = PAGE_BYTES, .pmo = PMO_ANONYMOUS, .flags = VM_READ | VM_WRITE};
    volatile char *page = (char *)usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    *page = 1;
    CHECK_EQ(usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)page, PAGE_BYTES), 0);
}

TEST(unmapping_does_not_wait_for_another_space)
{
    start_holding(PATIENCE_NS);
    map_and_unmap();
    CHECK(was_still_holding());
}

TEST(connecting_and_closing_do_not_wait_for_another_space)
{
    start_holding(PATIENCE_NS);
    for (int i = 0; i < 2; i++) /* the second closes the first */
        CHECK(tell(&client, ORDER_CONNECT, server.pid, 0, 0) >= 0);
    CHECK(was_still_holding());
}

static void *call_once(void *unused)
{
    tell(&server, ORDER_PING, 0, 0, 0);
    return unused;
}

TEST(ending_a_thread_does_not_wait_for_another_space)
{
    pthread_t thread;

    start_holding(PATIENCE_NS);
    pthread_create(&thread, NULL, call_once, NULL);
    pthread_join(thread, NULL);
    CHECK(was_still_holding());
}

TEST(unmapping_waits_for_a_cpu_in_the_same_space)
{
    CHECK(process_migrate(NULL, PLACEMENT_KERNEL, NULL, NULL) >= 0);
    start_holding(BRIEFLY_NS);
    map_and_unmap();
    CHECK(!was_still_holding());
    CHECK(process_migrate(NULL, PLACEMENT_USER, NULL, NULL) >= 0);
}

int main(int argc, char **argv)
{
    usys_thread_set_affinity(FIRST_CPU);
    if (actor_start(&holder, "holder", PLACEMENT_KERNEL, NULL) < 0 || actor_stage(&holder) < 0 ||
        actor_start(&server, "server", PLACEMENT_USER, NULL) < 0 ||
        actor_start(&client, "client", PLACEMENT_USER, NULL) < 0)
        return 1;
    return run_tests(argc, argv);
}
