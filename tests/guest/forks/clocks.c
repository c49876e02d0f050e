/* The CPU time of threads and processes, and the limit on it. */
#include <pthread.h>
#include <sys/resource.h>
#include <time.h>

#include "support.h"

#define BURNT_MS 24

static long ms_of(clockid_t clock)
{
    struct timespec time = {0};

    CHECK_EQ(clock_gettime(clock, &time), 0);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static int burnt[2], may_end[2];

static void *burn_and_wait(void *unused)
{
    while (ms_of(CLOCK_THREAD_CPUTIME_ID) < BURNT_MS && !test_state.failed)
        for (volatile int i = 0; i < 10000; i++)
            continue;
    let_go(burnt);
    wait_for(may_end);
    return unused;
}

/* Whoever has `clock` has burnt its time, and the caller has only waited. */
static void check_burnt(clockid_t clock)
{
    long own = ms_of(CLOCK_THREAD_CPUTIME_ID);

    wait_for(burnt);
    CHECK(ms_of(clock) >= BURNT_MS && ms_of(clock) < 2L * BURNT_MS);
    CHECK(ms_of(CLOCK_THREAD_CPUTIME_ID) - own < BURNT_MS);
    let_go(may_end);
}

TEST(each_thread_and_process_has_a_clock_that_others_can_read)
{
    struct timespec time;
    clockid_t clock;
    pthread_t thread;

    REQUIRE(pipe(burnt) == 0 && pipe(may_end) == 0);
    REQUIRE(pthread_create(&thread, NULL, burn_and_wait, NULL) == 0);
    REQUIRE(pthread_getcpuclockid(thread, &clock) == 0);
    check_burnt(clock);
    CHECK_EQ(pthread_join(thread, NULL), 0);
    CHECK_FAILS(clock_gettime(clock, &time), EINVAL);

    pid_t child = CHILD(burn_and_wait(NULL));
    REQUIRE(clock_getcpuclockid(child, &clock) == 0);
    check_burnt(clock);
    CHECK_EQ(status_of(child), 0);
    CHECK_FAILS(clock_gettime(clock, &time), EINVAL);
    CHECK_FAILS(clock_gettime(CLOCK_THREAD_CPUTIME_ID | 1UL << 40, &time), EINVAL);
    CHECK_EQ(close(burnt[0]) | close(burnt[1]) | close(may_end[0]) | close(may_end[1]), 0);
}

static void limit_cpu(rlim_t soft, rlim_t hard)
{
    CHECK_EQ(setrlimit(RLIMIT_CPU, &(struct rlimit){soft, hard}), 0);
}

/* A limit of 0 is passed with the first step of time, which keeps these short. */
static void burn_briefly(void)
{
    while (ms_of(CLOCK_PROCESS_CPUTIME_ID) < 900 && !test_state.failed)
        continue;
}

static void leave_with(int number)
{
    _exit(number);
}

TEST(passing_the_limit_on_cpu_time_sends_a_signal)
{
    CHECK_EQ(status_of(CHILD(limit_cpu(0, 5), burn_briefly())), SIGXCPU);
    CHECK_EQ(status_of(CHILD(signal(SIGXCPU, leave_with), limit_cpu(0, 5), burn_briefly())),
             SIGXCPU << 8);
    CHECK_EQ(status_of(CHILD(limit_cpu(0, 0), burn_briefly())), SIGKILL);
    IN_CHILD(limit_cpu(1, 1), sleep(2));
}

TEST(a_child_has_its_parents_limit_on_cpu_time)
{
    IN_CHILD({
        signal(SIGXCPU, SIG_IGN);
        limit_cpu(0, 5);
        CHECK_EQ(status_of(CHILD(signal(SIGXCPU, SIG_DFL); for (;;) burn_briefly();)), SIGXCPU);
    });
}
