/* A contended release takes two steps. These put another thread's deeds between them. */
#include <cases.h>
#include <chcore/lock.h>

#define HALF_RELEASED (LOCK_CONTENDED - LOCK_HELD)

TEST(a_lock_taken_during_a_release_stays_held)
{
    struct lock lock = {HALF_RELEASED};

    CHECK(lock_try(&lock));
    lock_wake(&lock);
    CHECK(!lock_try(&lock));
    CHECK_EQ(lock.state, LOCK_CONTENDED); /* so that its release wakes whoever still waits */
    lock_release(&lock);
    CHECK_EQ(lock.state, LOCK_FREE);
}

TEST(a_waiter_that_comes_during_a_release_takes_the_lock)
{
    struct lock lock = {HALF_RELEASED};

    CHECK_EQ(lock_wait(&lock, deadline_after(1000000)), 0);
    lock_wake(&lock);
    CHECK(!lock_try(&lock));
}
