/* _Thread_local and -fstack-protector, at home and in a handler. A copy of this is the server. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chcore/process.h>
#include <chcore/service.h>

#include "cases.h"
#include "variables.h"

enum operation {
    TAKE_FRESH,
    COUNT,
    GET_GUARD,
    SET_KEY,
    GET_DESTROYED
};

static const enum placement placements[] = {PLACEMENT_KERNEL, PLACEMENT_SHARED, PLACEMENT_USER};
static bool constructor_found_them;
static pthread_key_t key;
static _Atomic int destroyed;
static ipc_struct_t server;
static long server_pid;

__attribute__((constructor)) static void look_early(void)
{
    constructor_found_them = counter == FIRST_COUNT;
}

static uint64_t guard(void)
{
    uint64_t value;

    __asm__ volatile("mov %%fs:0x28, %0" : "=r"(value));
    return value;
}

static void destroy(void *value __unused)
{
    destroyed = counter;
}

static long handle(uint64_t operation, uint64_t w1 __unused, uint64_t w2 __unused,
                   uint64_t w3 __unused, badge_t badge __unused)
{
    switch (operation) {
    case TAKE_FRESH:
        return take_fresh_variables();
    case COUNT:
        return ++counter;
    case GET_GUARD:
        return (long)(guard() >> 8);
    case SET_KEY:
        return pthread_setspecific(key, &key);
    default:
        return destroyed;
    }
}

static long ask(enum operation operation)
{
    return ipc_call_words(&server, operation, 0, 0, 0);
}

static long start_copy(char *role)
{
    char *argv[] = {"thread_state", role, NULL};
    const struct spawn_options options = {.program = argv[0], .argv = argv};

    return process_spawn(&options, NULL);
}

static bool has_server(void)
{
    return server_pid || ((server_pid = start_copy("--serve")) > 0 &&
                          service_connect(&server, "thread_state", 0) >= 0);
}

static bool place(enum placement client, enum placement served)
{
    return CHECK(process_migrate(NULL, client, NULL, NULL) >= 0 &&
                 process_migrate_pid((uint32_t)server_pid, served, NULL, NULL) >= 0);
}

static void in_new_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;

    REQUIRE(pthread_create(&thread, NULL, run, argument) == 0);
    pthread_join(thread, NULL);
}

static void *use_own(void *main_guard)
{
    CHECK(take_fresh_variables());
    CHECK(guard() == (uintptr_t)main_guard);
    counter = -1;
    return NULL;
}

/* The second thread gets the first one's index, and so its addresses. */
TEST(each_thread_starts_with_the_initial_values)
{
    CHECK(constructor_found_them);
    CHECK(take_fresh_variables());
    CHECK(!take_fresh_variables());
    counter = 7;
    in_new_thread(use_own, (void *)guard());
    in_new_thread(use_own, (void *)guard());
    CHECK_EQ(counter, 7);
}

static void *fork_and_look(void *unused)
{
    uint64_t before = guard();
    int status = -1;

    *(volatile int *)&counter = 99;
    pid_t child = fork();
    if (child == 0) {
        CHECK_EQ((*(volatile int *)&counter)++, 99);
        CHECK(guard() == before);
        in_new_thread(use_own, (void *)before);
        _exit(test_state.failed);
    }
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK_EQ(status, 0);
    CHECK_EQ(*(volatile int *)&counter, 99);
    return unused;
}

TEST(the_child_of_a_fork_has_a_copy_of_its_threads_variables)
{
    fork_and_look(NULL);
    in_new_thread(fork_and_look, NULL);
}

static void *visit(void *unused)
{
    counter = 1000;
    CHECK_EQ(ask(TAKE_FRESH), true);
    CHECK_EQ(ask(COUNT), FIRST_COUNT + 1);
    CHECK_EQ(ask(COUNT), FIRST_COUNT + 2);
    CHECK_EQ(*(volatile int *)&counter, 1000);
    return unused;
}

TEST(a_visitor_has_its_own_in_every_placement_and_keeps_them_across_migration)
{
    int count = FIRST_COUNT;

    REQUIRE(has_server());
    counter = 7;
    for (size_t i = 0; i < 9 && place(placements[i / 3], placements[i % 3]); i++) {
        in_new_thread(visit, NULL);
        CHECK_EQ(ask(COUNT), ++count);
        CHECK_EQ(*(volatile int *)&counter, 7);
    }
}

static void *leave_a_value(void *unused)
{
    CHECK_EQ(ask(SET_KEY), 0);
    return unused;
}

TEST(a_destructor_in_a_server_may_use_them)
{
    REQUIRE(has_server());
    in_new_thread(leave_a_value, NULL);
    while (!ask(GET_DESTROYED))
        usleep(1000);
    CHECK_EQ(ask(GET_DESTROYED), FIRST_COUNT);
}

TEST(each_process_has_a_guard_of_its_own)
{
    REQUIRE(has_server());
    CHECK(guard() >> 32 && !(guard() & 0xff));
    CHECK(ask(GET_GUARD) > UINT32_MAX && ask(GET_GUARD) != (long)(guard() >> 8));
}

static __attribute__((noinline)) void overflow(void)
{
    char small[16];
    char *volatile start = small;

    memset(start, 'x', 2 * sizeof(small));
    __asm__ volatile("" : : "r"(small) : "memory"); /* or gcc drops stores that nobody reads */
}

TEST(an_overflow_aborts)
{
    struct process_end end;
    long pid = start_copy("--overflow");

    REQUIRE(pid > 0 && process_wait((uint32_t)pid, DEADLINE_NEVER, &end) == pid);
    CHECK_EQ(end.signal, SIGABRT);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--overflow") == 0) {
        overflow();
        return 0;
    }
    if (argc == 2 && strcmp(argv[1], "--serve") == 0) {
        if (pthread_key_create(&key, destroy) ||
            service_register("thread_state", handle, 0, NULL) < 0)
            return 1;
        return (int)usys_thread_exit();
    }
    return run_tests(argc, argv);
}
