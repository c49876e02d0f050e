#include <limits.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "support.h"

static void *find_own_stack(void *unused __unused)
{
    pthread_attr_t attributes;
    void *stack = NULL;
    size_t size = 0;

    CHECK_EQ(pthread_getattr_np(pthread_self(), &attributes), 0);
    CHECK_EQ(pthread_attr_getstack(&attributes, &stack, &size), 0);
    CHECK((uintptr_t)&attributes - (uintptr_t)stack < size);
    return stack;
}

static int try_to_create(const pthread_attr_t *attributes)
{
    pthread_t thread;
    int error = pthread_create(&thread, attributes, find_own_stack, NULL);

    if (!error)
        join_thread(thread);
    return error;
}

TEST(a_stack_is_at_least_what_was_asked_for_or_is_refused)
{
    pthread_attr_t attributes;
    size_t size = 0;

    pthread_attr_init(&attributes);
    CHECK_EQ(pthread_attr_setstacksize(&attributes, 33 * MIB), EINVAL);
    CHECK_EQ(pthread_attr_setguardsize(&attributes, 25 * MIB), EINVAL);
    CHECK_EQ(pthread_attr_setstacksize(&attributes, MIB), 0);
    CHECK(pthread_attr_getstacksize(&attributes, &size) == 0 && size == MIB);
    CHECK_EQ(pthread_attr_setguardsize(&attributes, 2 * MIB), 0);
    CHECK(pthread_attr_getguardsize(&attributes, &size) == 0 && size == 2 * MIB);
    CHECK_EQ(try_to_create(&attributes), 0);
    CHECK_EQ(pthread_attr_setstacksize(&attributes, 32 * MIB), 0);
    CHECK_EQ(try_to_create(&attributes), EINVAL); /* the guard no longer fits */
    CHECK_EQ(pthread_getattr_np(pthread_self(), &attributes), 0);
    CHECK_EQ(try_to_create(&attributes), EINVAL); /* that stack is in use */
}

/* Every page is touched as the array is made, and a child goes deeper still. */
static void *use_stack(void *bytes)
{
    volatile char room[(size_t)bytes];
    int status = -1;

    room[0] = 1;
    pid_t child = fork();
    if (child == 0) {
        volatile char more[MIB / 2 + room[0]];
        more[0] = 0;
        _exit(more[0]);
    }
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    return find_own_stack(NULL);
}

static void run_with_stack(size_t size, size_t used)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    REQUIRE(pthread_attr_setstacksize(&attributes, size) == 0);
    REQUIRE(pthread_create(&thread, &attributes, use_stack, (void *)used) == 0);
    CHECK(join_thread(thread));
}

TEST(a_large_stack_is_there_and_ends_at_its_guard)
{
    int status = 0;

    run_with_stack(10 * MIB + PAGE_BYTES, 10 * MIB);
    pid_t child = fork();
    if (child == 0) {
        run_with_stack(9 * MIB, 9 * MIB);
        _exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && status == SIGSEGV);
}

static void *stack_of(void *thread)
{
    pthread_attr_t attributes;
    void *stack = NULL;

    CHECK_EQ(pthread_getattr_np(thread, &attributes), 0);
    pthread_attr_getstack(&attributes, &stack, &(size_t){0});
    return stack;
}

TEST(a_thread_is_described_to_another)
{
    pthread_t other = start_thread(find_own_stack, NULL);
    void *stack = stack_of(other);
    char name[16];

    CHECK_EQ(pthread_setname_np(other, "sixteen letters!"), ERANGE);
    CHECK_EQ(pthread_setname_np(other, "worker"), 0);
    CHECK_EQ(pthread_getname_np(other, name, sizeof(name)), 0);
    CHECK_STR(name, "worker");
    CHECK(join_thread(other) == stack);
    CHECK(join_thread(start_thread(stack_of, pthread_self())) == find_own_stack(NULL));
}

TEST(real_time_scheduling_is_refused)
{
    struct sched_param most = {sched_get_priority_max(SCHED_FIFO)};
    pthread_mutexattr_t protocol;
    pthread_attr_t attributes;
    pthread_mutex_t mutex;

    pthread_attr_init(&attributes);
    CHECK_EQ(pthread_attr_setschedparam(&attributes, &most), EINVAL);
    CHECK_EQ(pthread_attr_setschedpolicy(&attributes, SCHED_FIFO), 0);
    CHECK_EQ(pthread_attr_setschedparam(&attributes, &most), 0);
    CHECK_EQ(try_to_create(&attributes), 0);
    CHECK_EQ(pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED), 0);
    CHECK_EQ(try_to_create(&attributes), EPERM);
    CHECK_EQ(pthread_attr_setscope(&attributes, PTHREAD_SCOPE_PROCESS), ENOTSUP);
    CHECK_EQ(pthread_setschedparam(pthread_self(), SCHED_RR, &most), EPERM);
    CHECK_EQ(pthread_setschedprio(pthread_self(), 1), EINVAL);

    pthread_mutexattr_init(&protocol);
    CHECK_EQ(pthread_mutexattr_setprotocol(&protocol, PTHREAD_PRIO_PROTECT), 0);
    CHECK_EQ(pthread_mutex_init(&mutex, &protocol), EPERM);
}

static char order[8];

#define HANDLER(letter)                         \
    static void letter(void)                    \
    {                                           \
        strlcat(order, #letter, sizeof(order)); \
    }

HANDLER(a)
HANDLER(b)
HANDLER(x)
HANDLER(y)

TEST(fork_handlers_run_in_their_order)
{
    CHECK_EQ(pthread_atfork(a, x, NULL) | pthread_atfork(b, y, NULL), 0);

    pid_t child = fork();
    if (child == 0)
        _exit(0);
    if (child > 0)
        waitpid(child, NULL, 0);
    CHECK_STR(order, "baxy");
}
