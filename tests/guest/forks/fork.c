#include <fenv.h>
#include <pthread.h>
#include <semaphore.h>

#include <chcore/service.h>

#include "support.h"

static int global = 1;

TEST(a_child_has_its_own_copy_of_memory)
{
    volatile int local = 2;
    pid_t parent = getpid();
    int turn[2];

    REQUIRE(pipe(turn) == 0);
    unsigned char *large = malloc(6 * MIB);
    REQUIRE(large);
    memset(large, 3, 5 * MIB);
    pid_t child = CHILD({
        wait_for(turn);
        CHECK(global == 1 && local == 2 && large[0] == 3 && large[3 * MIB] == 3);
        CHECK(getppid() == parent && getpid() != parent && current_ring() == 3);
        global = local = large[3 * MIB] = large[4 * MIB] = 9;
    });
    global = local = large[0] = large[3 * MIB] = 7;
    let_go(turn);
    CHECK_EQ(status_of(child), 0);
    CHECK(global == 7 && local == 7 && large[3 * MIB] == 7 && large[4 * MIB] == 3);
    global = 1;
    free(large);
    close(turn[0]);
    close(turn[1]);
}

TEST(the_kernel_writes_only_to_the_callers_copy)
{
    struct system_info *info = mmap(NULL, PAGE, READ_WRITE, PRIVATE, -1, 0);

    info->cpus = 77;
    IN_CHILD(CHECK(usys_system_info(info) == 0 && info->cpus != 77));
    CHECK_EQ(info->cpus, 77);
    munmap(info, PAGE);
}

TEST(a_fork_is_promised_all_its_memory_or_fails)
{
    size_t size = system_now().available_bytes / 10 * 6;
    void *most = mmap(NULL, size, READ_WRITE, PRIVATE, -1, 0);

    REQUIRE(most != MAP_FAILED);
    CHECK_FAILS(fork(), ENOMEM);
    munmap(most, size);
    IN_CHILD();
}

TEST(pages_are_not_copied_until_they_are_written)
{
    struct system_info before = {0}, after = {0};
    char *large = memset(malloc(16 * MIB), 1, 16 * MIB);

    usys_system_info(&before);
    IN_CHILD({
        usys_system_info(&after);
        CHECK((long)(before.free_bytes - after.free_bytes) < 2 * MIB && large[9 * MIB] == 1);
    });
    free(large);
}

TEST(files_and_their_offsets_are_shared)
{
    int fd = open("/tmp/forked", O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    char text[8] = "";

    CHECK_EQ(write(fd, "a", 1), 1);
    IN_CHILD(CHECK(write(fd, "b", 1) == 1 && fcntl(fd, F_GETFD) == FD_CLOEXEC && !close(fd)));
    CHECK_EQ(write(fd, "c", 1), 1);
    CHECK_EQ(pread(fd, text, sizeof(text), 0), 3);
    CHECK_STR(text, "abc");
    close(fd);
    unlink("/tmp/forked");
}

TEST(a_child_keeps_the_rounding_mode)
{
    fesetround(FE_UPWARD);
    IN_CHILD(CHECK_EQ(fegetround(), FE_UPWARD));
    fesetround(FE_TONEAREST);
}

TEST(a_child_is_not_taken_for_the_holder_of_its_parent_s_lock)
{
    pthread_mutex_t *mutex =
        mmap(NULL, sizeof(*mutex), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t attributes;
    pthread_rwlock_t inherited = PTHREAD_RWLOCK_INITIALIZER;

    REQUIRE(mutex != MAP_FAILED && pthread_mutexattr_init(&attributes) == 0);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    CHECK(!pthread_mutex_init(mutex, &attributes) && !pthread_mutex_lock(mutex));
    CHECK_EQ(pthread_rwlock_wrlock(&inherited), 0);
    IN_CHILD(CHECK(pthread_mutex_trylock(mutex) == EBUSY && !pthread_rwlock_unlock(&inherited)));
    CHECK_EQ(pthread_mutex_unlock(mutex), 0);
    munmap(mutex, sizeof(*mutex));
}

TEST(a_shared_mapping_carries_a_semaphore)
{
    struct {
        sem_t posted;
        int value;
    } *shared = mmap(NULL, sizeof(*shared), READ_WRITE, SHARED, -1, 0);

    REQUIRE(shared != MAP_FAILED && sem_init(&shared->posted, 1, 0) == 0);
    pid_t child = CHILD(usleep(2000), shared->value = 5, sem_post(&shared->posted));
    CHECK(sem_wait(&shared->posted) == 0 && shared->value == 5);
    CHECK_EQ(status_of(child), 0);
    munmap(shared, sizeof(*shared));
}

TEST(a_private_futex_is_not_the_relatives)
{
    static uint32_t word;
    pid_t child = CHILD(CHECK_EQ(usys_futex_wait(&word, 0, clock_now() + 50000000, 0), -ETIMEDOUT));
    int status = -1;

    while (waitpid(child, &status, WNOHANG) == 0) {
        CHECK_EQ(usys_futex_wake(&word, 1), 0);
        usleep(1000);
    }
    CHECK_EQ(status, 0);
}

TEST(a_futex_follows_its_word_to_a_private_copy)
{
    static _Alignas(PAGE_BYTES) uint32_t page[PAGE_BYTES / sizeof(uint32_t)] = {1};
    pid_t child = CHILD(usleep(50000));

    CHECK_EQ(usys_futex_wait(page, 1, 0, 0), -ETIMEDOUT);
    *(volatile uint32_t *)page = 2;
    CHECK_EQ(usys_futex_wait(page, 1, 0, 0), -EAGAIN);
    CHECK_EQ(waitpid(child, NULL, 0), child);
}

static void *fork_again(void *argument)
{
    int *depth = argument;
    int next = *depth + 1;
    pthread_t thread;

    if (*depth < 4)
        IN_CHILD({
            CHECK_EQ(*depth + 1, next); /* which lies on another thread's stack */
            CHECK(!pthread_create(&thread, NULL, fork_again, &next) && !pthread_join(thread, NULL));
        });
    return NULL;
}

TEST(any_thread_may_fork_in_any_generation)
{
    fork_again(&(int){0});
}

#define PAGES 6000 /* enough for the copy to take several steps */

struct race {
    volatile uint32_t (*pages)[PAGE_BYTES / sizeof(uint32_t)];
    volatile bool stop;
};

/* At any moment the last page is equal to the first, or one behind it. */
static void *count_in_two_pages(void *argument)
{
    struct race *race = argument;

    while (!race->stop) {
        race->pages[0][0]++;
        race->pages[PAGES - 1][0]++;
        free(malloc(100));
    }
    return NULL;
}

TEST(a_child_sees_one_moment_of_a_busy_parent)
{
    struct race race = {mmap(NULL, PAGES * PAGE, READ_WRITE, PRIVATE, -1, 0), false};
    pthread_t thread;

    for (int i = 0; i < PAGES; i++)
        race.pages[i][0] = 0;
    REQUIRE(pthread_create(&thread, NULL, count_in_two_pages, &race) == 0);
    for (int i = 0; i < 4; i++)
        IN_CHILD(CHECK(race.pages[0][0] - race.pages[PAGES - 1][0] <= 1 && malloc(100)));
    race.stop = true;
    pthread_join(thread, NULL);
    munmap((void *)race.pages, PAGES * PAGE);
}

static long add_global(uint64_t w0, uint64_t w1 __attribute__((unused)),
                       uint64_t w2 __attribute__((unused)), uint64_t w3 __attribute__((unused)),
                       badge_t badge __attribute__((unused)))
{
    return (long)w0 + global;
}

TEST(a_parent_can_call_its_child)
{
    ipc_struct_t connection;
    pid_t child = CHILD({
        global = 40;
        CHECK_EQ(service_register("forked", add_global, 0, NULL), 0);
        sleep(100);
    });

    CHECK(service_await("forked") == 0 && service_connect(&connection, "forked", 0) == 0 &&
          ipc_call_words(&connection, 2, 0, 0, 0) == 42);
    ipc_close_connection(&connection);
    kill(child, SIGKILL);
    CHECK_EQ(status_of(child), SIGKILL);
}

TEST(relatives_never_share_a_space)
{
    enum placement own = own_info().placement;
    struct refusal why;
    int turn[2];

    REQUIRE(pipe(turn) == 0);
    pid_t child = CHILD(wait_for(turn), CHECK(global++ == 1 && current_ring() == 0), IN_CHILD());
    CHECK(process_migrate(NULL, PLACEMENT_KERNEL, NULL, NULL) >= 0);
    CHECK_EQ(process_migrate_pid(child, PLACEMENT_KERNEL, NULL, &why), -EEXIST);
    CHECK(strstr(why.text, "a relative by fork"));
    CHECK_EQ(process_migrate(NULL, PLACEMENT_USER, NULL, NULL), 1);
    CHECK_EQ(process_migrate_pid(child, PLACEMENT_KERNEL, NULL, NULL), 1);
    CHECK_EQ(usys_system_audit(), 0);
    let_go(turn);
    CHECK(status_of(child) == 0 && global == 1);
    process_migrate(NULL, own, NULL, NULL);
    close(turn[0]);
    close(turn[1]);
}

/* The number of the process that first had the slot is free again, but its child lives on. */
TEST(a_new_program_never_gets_an_orphans_slot)
{
    struct spawn_options options = {.program = "forks",
                                    .argv = (char *[]){"forks", ORPHAN_ROLE, NULL}};
    struct process_entry orphan = {0}, entry;
    uint32_t first = (uint32_t)process_spawn(&options, NULL);

    REQUIRE(status_of((pid_t)first) == 0 && process_next(first, &orphan) > 0);
    options = (struct spawn_options){.program = "sleep", .argv = (char *[]){"sleep", "9", NULL}};
    uint32_t fresh = (uint32_t)process_spawn(&options, NULL);
    CHECK(process_describe(fresh, &entry) == 0 && entry.info.slot != orphan.info.slot);
    kill((pid_t)orphan.info.pid, SIGKILL);
    kill((pid_t)fresh, SIGKILL);
    status_of((pid_t)fresh);
}
