#include <signal.h>
#include <sys/time.h>

#include <chcore/process.h>

#include "support.h"

#define PAUSE_US 10000

static int another_process_tries(int fd)
{
    return status_of(start_role("try-byte-0", fd));
}

/* Gives a child that holds bytes 10 to 14 and asks for byte 0, which this process then holds. */
static int start_rival(int fd)
{
    struct flock found = {.l_type = F_UNLCK};

    CHECK_EQ(set_lock(fd, F_SETLK, F_RDLCK, 0, 1), 0);

    int child = start_role("hold-10-then-wait-for-0", fd);
    while (found.l_type == F_UNLCK && !test_state.failed) {
        usleep(PAUSE_US);
        found = (struct flock){.l_type = F_RDLCK};
        CHECK_EQ(fcntl(fd, F_GETLK, &found), 0);
    }
    CHECK(found.l_type == F_WRLCK && found.l_start == 10 && found.l_len == 5);
    CHECK_EQ(found.l_pid, child);
    return child;
}

TEST(a_lock_keeps_others_out_until_it_is_released)
{
    int fd = make_file("locked", "");
    int reader = open("locked", O_RDONLY);

    CHECK_EQ(set_lock(fd, F_SETLK, F_RDLCK, 5, -5), 0);
    CHECK_EQ(another_process_tries(fd), EAGAIN);
    CHECK_EQ(utimes("locked", NULL), 0);
    CHECK_EQ(another_process_tries(fd), EAGAIN);
    CHECK_EQ(set_lock(reader, F_SETLK, F_UNLCK, 0, 1), 0);
    CHECK_EQ(another_process_tries(fd), 0);
    CHECK_FAILS(set_lock(reader, F_SETLK, F_WRLCK, 0, 1), EBADF);
    CHECK_FAILS(set_lock(fd, F_SETLK, F_WRLCK, 1, -2), EINVAL);
    CHECK_FAILS(set_lock(fd, F_SETLK, F_WRLCK, INT64_MAX, 2), EOVERFLOW);
    CHECK_EQ(close(fd) | close(reader), 0);
}

TEST(closing_any_descriptor_releases_the_locks)
{
    int fd = make_file("closed", "");

    for (int duplicated = 0; duplicated < 2; duplicated++) {
        CHECK_EQ(set_lock(fd, F_SETLKW, F_WRLCK, 0, 0), 0);
        close(duplicated ? dup(fd) : open("closed", O_RDONLY));
        CHECK_EQ(another_process_tries(fd), 0);
    }
    close(fd);
}

/* Whichever of the two comes second is told, and then the other gets its lock. */
TEST(a_deadlock_is_reported)
{
    int fd = make_file("deadlock", "");
    int child = start_rival(fd);
    int own = set_lock(fd, F_SETLKW, F_WRLCK, 10, 1) < 0 ? errno : 0;

    close(fd);

    int other = status_of(child);
    CHECK((own == EDEADLK && other == 0) || (own == 0 && other == EDEADLK));
}

TEST(a_killed_waiter_gives_up_its_locks_and_files)
{
    int fd = make_file("killed", "");
    int child = start_rival(fd);

    CHECK_FAILS(set_lock(fd, F_SETLK, F_RDLCK, 14, 1), EAGAIN);
    CHECK_EQ(process_kill_pid(child, SIGKILL, 0, NULL), 0);
    status_of(child);
    CHECK_EQ(set_lock(fd, F_SETLK, F_UNLCK, 0, 0), 0);
    CHECK_EQ(set_lock(fd, F_SETLKW, F_WRLCK, 0, 0), 0);
    close(fd);
}
