/* Several CPUs: affinity, balance, and TLBs that must not outlive a mapping. */
#include <pthread.h>
#include <stdlib.h>

#include <cases.h>
#include <chcore/lock.h>
#include <chcore/process.h>

#define PATIENCE_NS 20000000000ull
#define ALL_CPUS UINT32_MAX

static volatile bool stop;
static uint32_t seen_on[32];

static uint32_t cpu_count(void)
{
    struct system_info info = {0};

    usys_system_info(&info);
    CHECK(info.cpus > 0);
    return info.cpus ? info.cpus : 1;
}

static void *report_cpu(void *unused)
{
    (void)unused;
    return (void *)usys_thread_cpu();
}

TEST(a_thread_and_its_children_stay_where_they_are_put)
{
    for (uint32_t cpu = 0; cpu < cpu_count(); cpu++) {
        pthread_t child;
        void *childs_cpu = NULL;

        CHECK_EQ(usys_thread_set_affinity(1u << cpu), 0);
        CHECK_EQ(usys_thread_cpu(), cpu);
        usys_sleep(deadline_after(1000000));
        CHECK_EQ(usys_thread_cpu(), cpu);
        pthread_create(&child, NULL, report_cpu, NULL);
        pthread_join(child, &childs_cpu);
        CHECK_EQ((long)childs_cpu, cpu);
    }
    CHECK_EQ(usys_thread_set_affinity(0), -EINVAL);
    CHECK_EQ(usys_thread_set_affinity(ALL_CPUS), 0);
}

static void *spin(void *slot)
{
    usys_thread_set_affinity(ALL_CPUS);
    while (!stop) {
        __atomic_store_n((uint32_t *)slot, (uint32_t)usys_thread_cpu() + 1, __ATOMIC_RELAXED);
        for (int i = 0; i < 20000; i++)
            __asm__ volatile("");
    }
    return NULL;
}

static bool each_has_its_own_cpu(uint32_t count)
{
    uint64_t taken = 0;

    for (uint32_t i = 0; i < count; i++)
        taken |= 1ull << __atomic_load_n(&seen_on[i], __ATOMIC_RELAXED);
    return taken == (2ull << count) - 2;
}

TEST(busy_threads_spread_from_one_cpu_over_all)
{
    deadline_t deadline = deadline_after(PATIENCE_NS);
    uint32_t count = cpu_count();
    pthread_t threads[32];
    bool spread = false;

    usys_thread_set_affinity(1);
    for (uint32_t i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, spin, &seen_on[i]);
    while (!(spread = each_has_its_own_cpu(count)) && clock_now() < deadline)
        usys_sleep(deadline_after(10000000));
    stop = true;
    for (uint32_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    CHECK(spread);
    usys_thread_set_affinity(ALL_CPUS);
}

static struct {
    volatile long *volatile page;
    volatile long round;
    volatile long read;
} handoff;

/* Makes no system call, so nothing but a shootdown empties its CPU's TLB. */
static void *read_each_round(void *rounds)
{
    usys_thread_set_affinity(1u << (cpu_count() - 1));
    for (long round = 1; round <= (long)rounds; round++) {
        while (handoff.round != round)
            continue;
        handoff.read = *handoff.page;
    }
    return NULL;
}

TEST(another_cpu_never_sees_a_page_that_was_replaced)
{
    enum {
        ROUNDS = 40
    };
    struct map_request request = {.size = PAGE_BYTES, .flags = VM_READ | VM_WRITE};
    cap_t pmos[ROUNDS];
    pthread_t reader;

    usys_thread_set_affinity(1);
    pthread_create(&reader, NULL, read_each_round, (void *)ROUNDS);
    for (long round = 1; round <= ROUNDS; round++) {
        request.pmo = pmos[round - 1] = (cap_t)usys_pmo_create(PAGE_BYTES);
        request.address = (uintptr_t)usys_vmspace_map(CAP_SELF_VMSPACE, &request);
        handoff.page = (long *)request.address;
        *handoff.page = round;
        handoff.read = 0;
        handoff.round = round;
        while (!handoff.read)
            continue;
        CHECK_EQ(handoff.read, round);
        usys_vmspace_unmap(CAP_SELF_VMSPACE, request.address, PAGE_BYTES);
    }
    pthread_join(reader, NULL);
    for (size_t i = 0; i < ROUNDS; i++)
        usys_cap_close(pmos[i]);
    usys_thread_set_affinity(ALL_CPUS);
}

TEST(every_cpus_root_table_keeps_the_rules)
{
    CHECK_EQ(usys_system_audit(), 0);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
