/*
 * No request keeps interrupts off for long, however large. A thread that wakes twice a millisecond
 * notes how late it is while the largest requests are made. Run with --icount, where a nanosecond
 * is an instruction, so the outcome does not depend on the host.
 */
#include <pthread.h>
#include <signal.h>

#include <cases.h>
#include <chcore/lock.h>
#include <chcore/process.h>
#include <info.h>

#define HUGE_BYTES (640ul << 20)
#define MOST_LATE 1200000 /* the unmapping alone takes 20 million, if done at once */

static volatile deadline_t latest;

static void *keep_time(void *unused)
{
    for (;;) {
        deadline_t due = deadline_after(500000);
        usys_sleep(due);
        deadline_t late = clock_now() - due;
        if (late > latest)
            latest = late;
    }
    return unused;
}

static char *touch_huge(cap_t pmo)
{
    struct map_request request = {
        .size = HUGE_BYTES, .pmo = pmo, .flags = VM_READ | VM_WRITE | VM_SMALL_PAGES};
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);

    for (size_t at = 0; CHECK(address > 0) && at < HUGE_BYTES; at += PAGE_BYTES)
        ((volatile char *)address)[at] = 1;
    latest = 0;
    return (char *)address;
}

static void check_lateness(void)
{
    usys_sleep(deadline_after(2000000));
    if (latest > MOST_LATE)
        FAIL("a wake-up came %lu instructions late", (unsigned long)latest);
}

TEST(rekeying_and_unmapping_a_huge_region)
{
    struct migration_cost cost;
    uint64_t before = system_now().free_bytes;
    char *memory = touch_huge(PMO_ANONYMOUS);

    CHECK_EQ(process_migrate(NULL, PLACEMENT_KERNEL, &cost, NULL), 1);
    CHECK(cost.entries_rekeyed > HUGE_BYTES / PAGE_BYTES);
    CHECK_EQ(memory[0] + memory[HUGE_BYTES - PAGE_BYTES], 2);
    CHECK_EQ(usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)memory, HUGE_BYTES), 0);
    check_lateness();
    CHECK(system_now().free_bytes + (1 << 20) > before);
    CHECK_EQ(usys_system_audit(), 0);
}

TEST(the_end_of_a_process_with_a_huge_pmo)
{
    char *argv[] = {"latency", "--hog", NULL};
    uint64_t before = system_now().free_bytes;
    long pid = process_spawn(&(struct spawn_options){.program = "latency", .argv = argv}, NULL);

    while (system_now().free_bytes + HUGE_BYTES > before)
        usys_sleep(deadline_after(1000000));
    latest = 0;
    CHECK_EQ(process_kill_pid((uint32_t)pid, SIGKILL, 0, NULL), 0);
    for (int i = 0; i < 1000 && system_now().free_bytes + (1 << 20) < before; i++)
        usys_sleep(deadline_after(1000000));
    check_lateness();
    CHECK(system_now().free_bytes + (1 << 20) > before);
}

int main(int argc, char **argv)
{
    pthread_t timekeeper;

    if (argc == 2 && !strcmp(argv[1], "--hog")) {
        touch_huge((cap_t)usys_pmo_create(HUGE_BYTES));
        return (int)usys_sleep(DEADLINE_NEVER);
    }
    pthread_create(&timekeeper, NULL, keep_time, NULL);
    return run_tests(argc, argv);
}
