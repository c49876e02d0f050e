#include <unistd.h>

#include "support.h"

#define ROUNDS 50

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static volatile uintptr_t counter;

static void count_slowly(void)
{
    uintptr_t seen = counter;

    sched_yield();
    counter = seen + 1;
}

static void *count_under_mutex(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        pthread_mutex_lock(&mutex);
        count_slowly();
        pthread_mutex_unlock(&mutex);
    }
    return unused;
}

TEST(a_mutex_excludes)
{
    counter = 0;
    run_team(count_under_mutex);
    CHECK_EQ(counter, TEAM * ROUNDS);
}

static struct timespec soon(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    time.tv_nsec += 20 * MS;
    return (struct timespec){time.tv_sec + time.tv_nsec / 1000000000, time.tv_nsec % 1000000000};
}

static void *find_it_held(void *held)
{
    struct timespec until = soon(CLOCK_REALTIME);

    CHECK_EQ(pthread_mutex_trylock(held), EBUSY);
    CHECK_EQ(pthread_mutex_timedlock(held, &until), ETIMEDOUT);
    CHECK_EQ(pthread_mutex_unlock(held), EPERM);
    return NULL;
}

static void check_mutex_type(int type, int second_lock)
{
    pthread_mutexattr_t attributes;
    pthread_mutex_t typed;

    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutex_init(&typed, &attributes);
    CHECK_EQ(pthread_mutex_lock(&typed), 0);
    CHECK_EQ(pthread_mutex_lock(&typed), second_lock);
    if (second_lock == 0)
        CHECK_EQ(pthread_mutex_unlock(&typed), 0);
    join_thread(start_thread(find_it_held, &typed));
    CHECK_EQ(pthread_mutex_destroy(&typed), EBUSY);
    CHECK_EQ(pthread_mutex_unlock(&typed), 0);
    CHECK_EQ(pthread_mutex_unlock(&typed), EPERM);
    CHECK_EQ(pthread_mutex_destroy(&typed), 0);
}

TEST(recursive_and_checked_mutexes)
{
    check_mutex_type(PTHREAD_MUTEX_RECURSIVE, 0);
    check_mutex_type(PTHREAD_MUTEX_ERRORCHECK, EDEADLK);
}

static void *take_turns(void *argument)
{
    pthread_mutex_lock(&mutex);
    for (int i = 0; i < ROUNDS; i++) {
        while (counter % TEAM + 1 != (uintptr_t)argument)
            CHECK_EQ(pthread_cond_wait(&changed, &mutex), 0);
        counter++;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&mutex);
    return NULL;
}

TEST(a_broadcast_wakes_everybody)
{
    counter = 0;
    run_team(take_turns);
    CHECK_EQ(counter, TEAM * ROUNDS);
}

static void *produce_or_consume(void *argument)
{
    for (int i = 0; i < ROUNDS; i++) {
        bool produces = (uintptr_t)argument % 2;
        pthread_mutex_lock(&mutex);
        while (!produces && !counter)
            pthread_cond_wait(&changed, &mutex);
        counter += produces ? 1 : -1;
        pthread_mutex_unlock(&mutex);
        if (produces)
            pthread_cond_signal(&changed);
        sched_yield();
    }
    return NULL;
}

TEST(no_signal_is_lost)
{
    counter = 0;
    run_team(produce_or_consume);
    CHECK_EQ(counter, 0);
}

static void check_timed_wait(clockid_t clock)
{
    pthread_condattr_t attributes;
    pthread_cond_t never;
    deadline_t start = clock_now();
    struct timespec until = soon(clock);

    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, clock);
    pthread_cond_init(&never, &attributes);
    pthread_mutex_lock(&mutex);
    CHECK_EQ(pthread_cond_timedwait(&never, &mutex, &until), ETIMEDOUT);
    CHECK(clock_now() - start >= 20 * MS);
    CHECK_EQ(pthread_cond_timedwait(&never, &mutex, &(struct timespec){-1, 0}), ETIMEDOUT);
    CHECK_EQ(pthread_cond_timedwait(&never, &mutex, &(struct timespec){0, -1}), EINVAL);
    CHECK_EQ(pthread_mutex_unlock(&mutex), 0);
    CHECK_EQ(pthread_cond_wait(&never, &mutex), EPERM);
    CHECK_EQ(pthread_cond_destroy(&never), 0);
}

TEST(timed_waits_follow_their_clock)
{
    check_timed_wait(CLOCK_REALTIME);
    check_timed_wait(CLOCK_MONOTONIC);
}

static void *count_once(void *unused)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, count_slowly);
    CHECK_EQ(counter, 1);
    return unused;
}

TEST(once_runs_once_and_the_rest_wait)
{
    counter = 0;
    run_team(count_once);
}
