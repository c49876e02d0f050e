/* Read-write locks, spin locks and barriers. */
#include "support.h"

#define ROUNDS 100

static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spinlock;
static pthread_barrier_t barrier;
static int total, leaders;

/* Loses counts unless it is alone. */
static void count_slowly(void)
{
    int seen = total;

    sched_yield();
    total = seen + 1;
}

static void *read_and_write(void *unused __unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        CHECK_EQ(pthread_rwlock_wrlock(&rwlock), 0);
        count_slowly();
        CHECK_EQ(pthread_rwlock_unlock(&rwlock), 0);
        CHECK_EQ(pthread_rwlock_rdlock(&rwlock), 0);
        int seen = total;
        sched_yield();
        CHECK_EQ(total, seen);
        CHECK_EQ(pthread_rwlock_unlock(&rwlock), 0);
    }
    return NULL;
}

TEST(a_writer_is_alone)
{
    total = 0;
    run_team(read_and_write);
    CHECK_EQ(total, TEAM * ROUNDS);
}

static void *meet_a_writer(void *unused __unused)
{
    struct timespec until = soon();

    CHECK_EQ(pthread_rwlock_tryrdlock(&rwlock), EBUSY);
    CHECK_EQ(pthread_rwlock_timedrdlock(&rwlock, &until), ETIMEDOUT);
    CHECK_EQ(pthread_rwlock_timedwrlock(&rwlock, &(struct timespec){0, -1}), EINVAL);
    CHECK_EQ(pthread_rwlock_unlock(&rwlock), EPERM);
    return NULL;
}

TEST(readers_share_and_mistakes_are_named)
{
    struct timespec until = soon();

    CHECK_EQ(pthread_rwlock_unlock(&rwlock), EPERM);
    CHECK_EQ(pthread_rwlock_rdlock(&rwlock), 0);
    CHECK_EQ(pthread_rwlock_tryrdlock(&rwlock), 0);
    CHECK_EQ(pthread_rwlock_timedwrlock(&rwlock, &until), ETIMEDOUT);
    CHECK_EQ(pthread_rwlock_unlock(&rwlock), 0);
    CHECK_EQ(pthread_rwlock_destroy(&rwlock), EBUSY);
    CHECK_EQ(pthread_rwlock_unlock(&rwlock), 0);
    CHECK_EQ(pthread_rwlock_trywrlock(&rwlock), 0);
    CHECK_EQ(pthread_rwlock_rdlock(&rwlock), EDEADLK);
    join_thread(start_thread(meet_a_writer, NULL));
    CHECK_EQ(pthread_rwlock_unlock(&rwlock), 0);
    CHECK_EQ(pthread_rwlock_destroy(&rwlock), 0);
}

static void *spin_and_count(void *unused __unused)
{
    for (int i = 0; i < ROUNDS / 5; i++) {
        CHECK_EQ(pthread_spin_lock(&spinlock), 0);
        count_slowly();
        CHECK_EQ(pthread_spin_lock(&spinlock), EDEADLK);
        CHECK_EQ(pthread_spin_unlock(&spinlock), 0);
    }
    return NULL;
}

TEST(a_spin_lock_excludes_even_when_its_holder_is_not_running)
{
    total = 0;
    CHECK_EQ(pthread_spin_init(&spinlock, PTHREAD_PROCESS_PRIVATE), 0);
    run_team(spin_and_count);
    CHECK_EQ(total, TEAM * (ROUNDS / 5));
}

static void *keep_in_step(void *unused __unused)
{
    for (int round = 1; round <= ROUNDS; round++) {
        __atomic_add_fetch(&total, 1, __ATOMIC_RELAXED);
        if (pthread_barrier_wait(&barrier) == PTHREAD_BARRIER_SERIAL_THREAD)
            __atomic_add_fetch(&leaders, 1, __ATOMIC_RELAXED);
        CHECK(__atomic_load_n(&total, __ATOMIC_RELAXED) / TEAM == round);
    }
    return NULL;
}

TEST(a_barrier_lets_nobody_run_ahead_and_picks_one_leader)
{
    total = 0;
    CHECK_EQ(pthread_barrier_init(&barrier, NULL, 0), EINVAL);
    CHECK_EQ(pthread_barrier_init(&barrier, NULL, TEAM), 0);
    run_team(keep_in_step);
    CHECK_EQ(leaders, ROUNDS);
    CHECK_EQ(pthread_barrier_destroy(&barrier), 0);
}

static void *arrive(void *unused __unused)
{
    pthread_barrier_wait(&barrier);
    return NULL;
}

TEST(a_barrier_can_be_destroyed_by_the_first_to_leave)
{
    CHECK_EQ(pthread_barrier_init(&barrier, NULL, 2), 0);
    pthread_t other = start_thread(arrive, NULL);
    pause_briefly();
    arrive(NULL);
    CHECK_EQ(pthread_barrier_destroy(&barrier), 0);
    memset(&barrier, 0, sizeof(barrier)); /* one still inside would take this for its own round */
    join_thread(other);
}
