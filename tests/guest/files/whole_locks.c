/* flock, whose locks belong to an open file. */
#include <pthread.h>
#include <sys/file.h>

#include "support.h"

TEST(a_whole_lock_belongs_to_the_open_file)
{
    int first = make_file("whole", ""), second = open("whole", O_RDONLY), copy = dup(first);

    CHECK_EQ(flock(first, LOCK_SH) | flock(second, LOCK_SH), 0);
    CHECK_FAILS(flock(first, LOCK_EX | LOCK_NB), EWOULDBLOCK);
    CHECK_FAILS(flock(second, LOCK_EX | LOCK_NB), EWOULDBLOCK); /* the first has kept its lock */
    CHECK_EQ(flock(second, LOCK_UN) | flock(copy, LOCK_EX | LOCK_NB), 0);
    CHECK_EQ(status_of(start_role("try-byte-0", first)), 0);
    CHECK_EQ(close(first), 0);
    CHECK_FAILS(flock(second, LOCK_SH | LOCK_NB), EWOULDBLOCK);
    CHECK_EQ(close(copy) | flock(second, LOCK_EX | LOCK_NB), 0);
    CHECK_FAILS(flock(second, LOCK_SH | LOCK_EX), EINVAL);
    CHECK_EQ(close(second) | unlink("whole"), 0);
    CHECK_FAILS(flock(second, LOCK_SH), EBADF);
}

static void *upgrade_and_close(void *fd)
{
    CHECK_EQ(flock(*(int *)fd, LOCK_EX) | close(*(int *)fd), 0);
    return NULL;
}

TEST(two_sharers_that_both_wait_for_the_whole_lock_get_it_in_turn)
{
    int first = make_file("whole", ""), second = open("whole", O_RDONLY);
    pthread_t rival;

    CHECK_EQ(flock(first, LOCK_SH) | flock(second, LOCK_SH), 0);
    REQUIRE(pthread_create(&rival, NULL, upgrade_and_close, &second) == 0);
    upgrade_and_close(&first);
    CHECK_EQ(pthread_join(rival, NULL) | unlink("whole"), 0);
}
