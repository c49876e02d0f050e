/* Memory domains. An access that must fail is made by a child, which must die of it. */
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include <chcore/epk.h>
#include <chcore/process.h>
#include <chcore/syscall.h>

#include "cases.h"
#include "handler.h"

#define BOTH (PROT_READ | PROT_WRITE)
#define MOST 7680
#define FEW 48 /* in four groups */
#define FAR 15 /* the first domain's key, in the next group */
#define LINUX_HUGETLB 0x40000

static int ids[MOST];
static volatile long *words[MOST];

/* Each gets a page, with its own index in it. */
static bool make(int count)
{
    bool is_made = CHECK_EQ(alloc_domains(count, ids), 0);

    for (int i = 0; is_made && i < count; i++) {
        words[i] = domain_mmap(ids[i], NULL, 4096, BOTH, MAP_PRIVATE | MAP_ANONYMOUS);
        is_made = CHECK(words[i] != MAP_FAILED) && CHECK_EQ(domain_begin(ids[i], BOTH), 0);
        if (is_made)
            *words[i] = i;
        domain_end(ids[i]);
    }
    return is_made;
}

static void *read_first(void *unused)
{
    return (char *)unused + *words[0];
}

static sem_t held, freed;

static void *hold_across_a_free(void *unused)
{
    domain_begin(ids[0], BOTH);
    sem_post(&held);
    sem_wait(&freed);
    return (char *)unused + *words[1];
}

static volatile sig_atomic_t to_read, has_read;

static void read_in_handler(int number __unused)
{
    has_read = *words[to_read] == to_read;
}

static void *interrupt(void *thread)
{
    pthread_kill(*(pthread_t *)thread, SIGUSR1);
    return NULL;
}

/* Another thread interrupts this one as it spins, and the handler reads that domain. */
static void read_on_signal(int index)
{
    pthread_t self = pthread_self(), other;

    to_read = index;
    has_read = false;
    signal(SIGUSR1, read_in_handler);
    pthread_create(&other, NULL, interrupt, &self);
    while (!has_read)
        __builtin_ia32_pause();
    pthread_join(other, NULL);
}

/* `how` is what the child does after it has made FEW domains. Only "control" may survive. */
static int misbehave(const char *how)
{
    pthread_t thread;

    make(FEW);
    domain_begin(ids[0], PROT_READ);
    if (strncmp(how, "mixed-", 6) == 0) {
        domain_begin(ids[FAR + 1], BOTH);
        *words[FAR + 1] = *words[0];
        how += 6;
    }
    if (strncmp(how, "call-", 5) == 0) {
        if (visit_servers())
            return 1;
        how += 5;
    }
    if (strncmp(how, "signal-", 7) == 0) {
        read_on_signal(0);
        how += 7;
    }
    if (strcmp(how, "in-handler") == 0)
        read_on_signal(1);
    if (strcmp(how, "write") == 0)
        *words[0] = 1;
    if (strcmp(how, "neighbour") == 0)
        return (int)*words[1];
    if (strcmp(how, "same-key") == 0)
        return (int)*words[FAR];
    if (strcmp(how, "ended") == 0)
        domain_end(ids[0]);
    if (strcmp(how, "freed") == 0)
        free_domains(1, ids);
    if (strcmp(how, "lowered") == 0) {
        domain_begin(ids[0], BOTH);
        *words[0] = 0;
        domain_begin(ids[0], PROT_READ);
        *words[0] = 0;
    }
    if (strncmp(how, "plain-", 6) == 0) {
        domain_begin(ids[0], BOTH);
        void *block = domain_malloc(ids[0], 32);
        if (strcmp(how, "plain-realloc") == 0)
            words[1] = realloc(block, 100000);
        else
            free(block);
    }
    if (strcmp(how, "thread") == 0 && pthread_create(&thread, NULL, read_first, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(how, "successor") == 0) {
        int next;
        domain_end(ids[0]);
        sem_init(&held, 0, 0);
        sem_init(&freed, 0, 0);
        pthread_create(&thread, NULL, hold_across_a_free, NULL);
        sem_wait(&held);
        free_domains(1, ids);
        alloc_domains(1, &next);
        words[1] = domain_mmap(next, NULL, 4096, BOTH, MAP_PRIVATE | MAP_ANONYMOUS);
        sem_post(&freed);
        return pthread_join(thread, NULL);
    }
    return (int)*words[0];
}

static int fate_of(const char *how, enum placement placement)
{
    char *argv[] = {"epk", "--child", (char *)how, NULL};
    struct spawn_options options = {.program = "epk", .argv = argv, .placement = placement};
    struct process_end end = {.status = -1};
    long pid = process_spawn(&options, NULL);

    CHECK(pid > 0 && process_wait((uint32_t)pid, DEADLINE_NEVER, &end) == pid);
    return end.status;
}

/* It runs first, so that the children have the pool of root tables where there is VMFUNC. */
TEST(only_a_thread_that_holds_a_domain_can_reach_it)
{
    static const char *const deeds[] = {"write", "neighbour", "same-key", "ended",
                                        "freed", "lowered",   "thread",   "successor"};
    char mixed[32];

    CHECK_EQ(fate_of("control", PLACEMENT_USER), 0);
    CHECK_EQ(fate_of("mixed-control", PLACEMENT_USER), 0);
    for (size_t i = 0; i < sizeof(deeds) / sizeof(*deeds); i++) {
        snprintf(mixed, sizeof(mixed), "mixed-%s", deeds[i]);
        if (fate_of(deeds[i], PLACEMENT_USER) != 128 + SIGSEGV ||
            fate_of(mixed, PLACEMENT_USER) != 128 + SIGSEGV)
            FAIL("'%s' got through", deeds[i]);
    }
}

TEST(a_handler_reaches_only_what_its_thread_holds)
{
    CHECK_EQ(fate_of("visitor", PLACEMENT_USER), 0);
    CHECK_EQ(fate_of("visitor", PLACEMENT_KERNEL), 0);
    CHECK_EQ(fate_of("visitor", PLACEMENT_SHARED), 0);
    CHECK_EQ(fate_of("call-control", PLACEMENT_USER), 0);
    CHECK_EQ(fate_of("call-neighbour", PLACEMENT_USER), 128 + SIGSEGV);
}

TEST(a_signal_changes_no_rights)
{
    CHECK_EQ(fate_of("signal-control", PLACEMENT_USER), 0);
    CHECK_EQ(fate_of("mixed-signal-control", PLACEMENT_USER), 0);
    CHECK_EQ(fate_of("signal-in-handler", PLACEMENT_USER), 128 + SIGSEGV);
    CHECK_EQ(fate_of("signal-neighbour", PLACEMENT_USER), 128 + SIGSEGV);
    CHECK_EQ(fate_of("signal-write", PLACEMENT_USER), 128 + SIGSEGV);
}

TEST(a_process_with_a_key_is_refused)
{
    CHECK_EQ(fate_of("refused", PLACEMENT_KERNEL), ENOTSUP);
    CHECK_EQ(fate_of("refused", PLACEMENT_SHARED), ENOTSUP);
}

TEST(a_process_has_7680_domains_and_gets_its_memory_back)
{
    struct system_info before, after;
    int one_more;

    REQUIRE(make(MOST));
    CHECK_FAILS(alloc_domains(1, &one_more), ENOSPC);
    for (int i = MOST - 1; i >= 0; i -= 7) {
        CHECK_EQ(domain_begin(ids[i], PROT_READ), 0);
        CHECK_EQ(*words[i], i);
        CHECK_EQ(domain_end(ids[i]), 0);
    }
    CHECK_EQ(usys_system_audit(), 0);
    usys_system_info(&before);
    CHECK_EQ(free_domains(MOST, ids), 0);
    usys_system_info(&after);
    CHECK(after.free_bytes >= before.free_bytes + 4096ul * MOST);
}

TEST(a_second_process_has_domains_too)
{
    CHECK_EQ(fate_of("mixed-control", PLACEMENT_USER), 0);
    CHECK_EQ(fate_of("same-key", PLACEMENT_USER), 128 + SIGSEGV);
}

TEST(a_process_with_domains_stays_placed_user)
{
    REQUIRE(make(1));
    CHECK_EQ(process_migrate_pid((uint32_t)getpid(), PLACEMENT_KERNEL, NULL, NULL), -ENOEXEC);
    CHECK_EQ(free_domains(1, ids), 0);
}

TEST(one_instruction_can_use_domains_of_two_groups)
{
    REQUIRE(make(FEW));
    for (int i = 0; i < FEW; i++)
        CHECK_EQ(domain_begin(ids[i], i ? PROT_READ : BOTH), 0);
    for (int i = 1; i < FEW; i++) {
        volatile long *to = words[0], *from = words[i];
        __asm__ volatile("movsq" : "+D"(to), "+S"(from) : : "memory");
        CHECK_EQ(*words[0], i);
    }
    for (int i = 0; i < FEW; i++)
        CHECK_EQ(domain_end(ids[i]), 0);
    CHECK_EQ(free_domains(FEW, ids), 0);
}

TEST(system_calls_have_the_rights_of_their_thread)
{
    REQUIRE(make(FEW));
    for (int mixes = 0; mixes < 2; mixes++) {
        struct system_info *info = (struct system_info *)words[FAR];
        if (mixes)
            domain_begin(ids[0], BOTH);
        CHECK_EQ(usys_futex_wake((uint32_t *)info, 1), -EFAULT);
        domain_begin(ids[FAR], PROT_READ);
        CHECK_EQ(usys_futex_wake((uint32_t *)info, 1), 0);
        CHECK_EQ(usys_system_info(info), -EFAULT);
        domain_begin(ids[FAR], BOTH);
        CHECK(usys_system_info(info) == 0 && info->cpus > 0);
        domain_end(ids[FAR]);
    }
    CHECK_EQ(free_domains(FEW, ids), 0);
}

static void *count_up(void *first)
{
    for (long i = (long)first; i < (long)first + 20 * FEW; i++) {
        domain_begin(ids[i * 7 % FEW], BOTH);
        if (i % 16 == 0)
            usys_yield();
        __atomic_fetch_add(words[i * 7 % FEW], 1000, __ATOMIC_RELAXED);
        domain_end(ids[i * 7 % FEW]);
    }
    return NULL;
}

TEST(each_thread_keeps_its_own_group_and_keys)
{
    pthread_t threads[6];

    REQUIRE(make(FEW));
    for (long i = 0; i < 6; i++)
        REQUIRE(pthread_create(&threads[i], NULL, count_up, (void *)(5 * i)) == 0);
    for (int i = 0; i < 6; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < FEW; i++) {
        domain_begin(ids[i], PROT_READ);
        CHECK_EQ(*words[i], i + 6 * 20 * 1000);
        domain_end(ids[i]);
    }
    CHECK_EQ(free_domains(FEW, ids), 0);
}

TEST(a_number_that_is_used_again_has_nothing_of_the_last_domain)
{
    REQUIRE(make(2));
    int old = ids[1];
    CHECK_EQ(free_domains(1, &old), 0);
    CHECK_FAILS(domain_begin(old, BOTH), EINVAL);
    CHECK(alloc_domains(1, &ids[1]) == 0 && ids[1] == old);
    volatile long *word = domain_mmap(old, NULL, 4096, BOTH, MAP_PRIVATE | MAP_ANONYMOUS);
    REQUIRE(word == words[1] && domain_begin(old, BOTH) == 0);
    CHECK_EQ(*word, 0);
    CHECK_EQ(free_domains(2, ids), 0);
}

TEST(a_domain_can_be_large_and_be_unmapped_in_part)
{
    const size_t size = 100 << 20;

    REQUIRE(make(1));
    char *memory = domain_mmap(ids[0], NULL, size, BOTH, MAP_PRIVATE | MAP_ANONYMOUS);
    REQUIRE(memory != MAP_FAILED && domain_begin(ids[0], BOTH) == 0);
    memory[0] = memory[size - 1] = 5;
    CHECK_EQ(domain_munmap(memory + 4096, size - 8192), 0);
    CHECK_EQ(usys_futex_wake((uint32_t *)(memory + 4096), 1), -EFAULT);
    CHECK(domain_mmap(ids[0], memory, 4096, BOTH, MAP_FIXED | MAP_ANONYMOUS) == memory);
    CHECK(memory[0] == 0 && memory[size - 1] == 5);
    CHECK_EQ(free_domains(1, ids), 0);
}

TEST(the_allocator_gives_memory_of_its_domain)
{
    char *blocks[200];

    REQUIRE(make(2));
    CHECK(!domain_malloc(ids[1], 1) && errno == EACCES);
    domain_begin(ids[1], BOTH);
    for (size_t i = 0; i < 200; i++) {
        REQUIRE((blocks[i] = domain_malloc(ids[1], 1 + i * i)) != NULL);
        memset(blocks[i], (int)i, 1 + i * i);
    }
    for (size_t i = 1; i < 200; i++) {
        CHECK(blocks[i][0] == (char)i && blocks[i][i * i] == (char)i);
        domain_free(blocks[i]);
    }
    domain_end(ids[1]);
    CHECK_EQ(usys_futex_wake((uint32_t *)blocks[0], 1), -EFAULT);
    CHECK_EQ(free_domains(2, ids), 0);
}

TEST(every_domain_can_have_a_heap)
{
    int count = 0;

    REQUIRE(alloc_domains(MOST, ids) == 0);
    for (int i = 0; i < MOST; i++) {
        domain_begin(ids[i], BOTH);
        count += domain_malloc(ids[i], 32) != NULL;
        domain_end(ids[i]);
    }
    CHECK_EQ(count, MOST);
    CHECK_EQ(free_domains(MOST, ids), 0);
}

/* They share the group's 1,024 mappings. */
TEST(the_heaps_of_one_group_can_all_grow_large)
{
    const int each = 720;
    int count = 0;

    REQUIRE(alloc_domains(EPK_KEYS, ids) == 0);
    for (int i = 0; i < EPK_KEYS; i++) {
        domain_begin(ids[i], BOTH);
        for (int block = 0; block < each; block++)
            count += domain_malloc(ids[i], 16000) != NULL;
    }
    CHECK_EQ(count, EPK_KEYS * each);
    CHECK_EQ(free_domains(EPK_KEYS, ids), 0);
}

TEST(a_block_of_a_domain_cannot_get_into_the_ordinary_heap)
{
    CHECK_EQ(fate_of("plain-free", PLACEMENT_USER), 128 + SIGABRT);
    CHECK_EQ(fate_of("plain-realloc", PLACEMENT_USER), 128 + SIGABRT);
}

TEST(a_mapping_beyond_the_limit_on_memory_is_refused)
{
    struct rlimit before;

    REQUIRE(make(1) && getrlimit(RLIMIT_AS, &before) == 0);
    REQUIRE(setrlimit(RLIMIT_AS, &(struct rlimit){50 << 20, before.rlim_max}) == 0);
    CHECK_FAILS(domain_mmap(ids[0], NULL, 80 << 20, BOTH, MAP_ANONYMOUS), ENOMEM);
    CHECK_EQ(setrlimit(RLIMIT_AS, &before), 0);
    CHECK(domain_mmap(ids[0], NULL, 80 << 20, BOTH, MAP_ANONYMOUS) != MAP_FAILED);
    CHECK_EQ(free_domains(1, ids), 0);
}

TEST(the_memory_of_domains_counts_as_the_processs)
{
    struct process_info before = {0}, after = {0};
    const size_t size = 8 << 20;

    REQUIRE(make(1) && usys_cap_group_info(CAP_SELF, &before) == 0);
    char *bytes = domain_mmap(ids[0], NULL, size, BOTH, MAP_ANONYMOUS);
    REQUIRE(bytes != MAP_FAILED && domain_begin(ids[0], BOTH) == 0);
    memset(bytes, 1, size);
    CHECK(domain_end(ids[0]) == 0 && usys_cap_group_info(CAP_SELF, &after) == 0);
    CHECK(after.resident_bytes >= before.resident_bytes + size);
    CHECK(after.promised_bytes >= before.promised_bytes + size);
    CHECK_EQ(free_domains(1, ids), 0);
}

TEST(fork_is_refused_and_takes_nothing_away)
{
    REQUIRE(make(1));
    CHECK_EQ(domain_begin(ids[0], BOTH), 0);
    *words[0] = 7;
    CHECK_FAILS(fork(), ENOTSUP);
    CHECK_EQ(*words[0], 7);
    CHECK_EQ(free_domains(1, ids), 0);
}

TEST(bad_arguments_change_nothing)
{
    REQUIRE(make(1));
    static int spare[MOST];
    int twice[] = {ids[0], ids[0]};
    CHECK_FAILS(alloc_domains(0, ids), EINVAL);
    CHECK_FAILS(alloc_domains(MOST, spare), ENOSPC);
    CHECK_FAILS(free_domains(2, twice), EINVAL);
    CHECK_FAILS(domain_begin(-1, BOTH), EINVAL);
    CHECK_FAILS(domain_begin(ids[0], PROT_EXEC), EINVAL);
    CHECK_FAILS(domain_end(ids[0]), EINVAL);
    CHECK_FAILS(domain_munmap(ids, 4096), EINVAL);
    CHECK_FAILS(domain_mmap(ids[0], NULL, 0, BOTH, MAP_ANONYMOUS), EINVAL);
    CHECK_FAILS(domain_mmap(ids[0], NULL, 4096, PROT_EXEC, MAP_ANONYMOUS), EACCES);
    CHECK_FAILS(domain_mmap(ids[0], NULL, 1ul << 40, BOTH, MAP_ANONYMOUS), ENOMEM);
    CHECK_FAILS(domain_mmap(ids[0], NULL, 4096, BOTH, MAP_ANONYMOUS | LINUX_HUGETLB), EINVAL);
    CHECK(domain_begin(ids[0], PROT_READ) == 0 && *words[0] == 0);
    CHECK_EQ(free_domains(1, ids), 0);
}

int main(int argc, char **argv)
{
    if (argc != 3 || strcmp(argv[1], "--child") != 0)
        return run_tests(argc, argv);
    if (strcmp(argv[2], "refused") == 0)
        return alloc_domains(1, ids) ? errno : 0;
    if (strcmp(argv[2], "server") == 0)
        return serve_from_domains();
    if (strcmp(argv[2], "visitor") == 0)
        return visit_servers();
    return misbehave(argv[2]);
}
