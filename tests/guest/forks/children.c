/* waitid, the attributes of posix_spawn, and shared memory objects. */
#include <spawn.h>

#include "support.h"

static void check_news(pid_t child, int options, int code, int status)
{
    siginfo_t info = {0};

    CHECK_EQ(waitid(P_PID, (id_t)child, &info, options), 0);
    CHECK(info.si_signo == SIGCHLD && info.si_pid == child);
    CHECK_EQ(info.si_code, code);
    CHECK_EQ(info.si_status, status);
}

TEST(waitid_tells_only_of_what_it_is_asked_for)
{
    siginfo_t info = {.si_pid = 1};
    pid_t child = CHILD(sleep(100));

    CHECK_FAILS(waitid(P_ALL, 0, &info, WNOHANG), EINVAL);
    CHECK_FAILS(waitid(P_PID, 0, &info, WEXITED), EINVAL);
    CHECK_FAILS(waitid(P_PGID, 1, &info, WEXITED), ECHILD);
    kill(child, SIGSTOP);
    CHECK(waitid(P_PGID, 0, &info, WEXITED | WNOHANG) == 0 && info.si_pid == 0);
    check_news(child, WSTOPPED | WNOWAIT, CLD_STOPPED, SIGSTOP);
    check_news(child, WSTOPPED, CLD_STOPPED, SIGSTOP);
    kill(child, SIGCONT);
    check_news(child, WCONTINUED, CLD_CONTINUED, SIGCONT);
    kill(child, SIGTERM);
    kill(child, SIGKILL);
    check_news(child, WEXITED, CLD_KILLED, SIGTERM);

    child = CHILD(_exit(7));
    check_news(child, WEXITED | WNOWAIT, CLD_EXITED, 7);
    CHECK_FAILS(waitid(P_PID, (id_t)child, &info, WSTOPPED), ECHILD);
    CHECK(waitid(P_ALL, 0, &info, WEXITED) == 0 && info.si_pid == child && info.si_status == 7);
    CHECK_FAILS(waitid(P_PID, (id_t)child, &info, WEXITED), ECHILD);
}

/* Gives the pid, or a negated error. */
static pid_t spawn_sleeper(posix_spawnattr_t *attributes, short flags)
{
    pid_t child = 0;

    CHECK_EQ(posix_spawnattr_setflags(attributes, flags), 0);
    int error =
        posix_spawnp(&child, "sleep", NULL, attributes, (char *[]){"sleep", "100", NULL}, environ);
    return error ? -error : child;
}

TEST(a_spawned_child_begins_in_the_group_that_is_asked_for)
{
    posix_spawnattr_t attributes;
    pid_t group = -1;

    REQUIRE(posix_spawnattr_init(&attributes) == 0);
    pid_t leader = spawn_sleeper(&attributes, POSIX_SPAWN_SETPGROUP);
    CHECK_EQ(posix_spawnattr_setpgroup(&attributes, leader), 0);
    CHECK(posix_spawnattr_getpgroup(&attributes, &group) == 0 && group == leader);
    pid_t member = spawn_sleeper(&attributes, POSIX_SPAWN_SETPGROUP);
    pid_t other = spawn_sleeper(&attributes, 0);
    REQUIRE(leader > 0 && member > 0 && other > 0);
    CHECK(getpgid(leader) == leader && getpgid(member) == leader && getpgid(other) == getpgrp());
    CHECK_EQ(killpg(leader, SIGTERM) | kill(other, SIGTERM), 0);
    CHECK(status_of(leader) == SIGTERM && status_of(member) == SIGTERM);
    CHECK_EQ(status_of(other), SIGTERM);
    CHECK_EQ(spawn_sleeper(&attributes, POSIX_SPAWN_SETPGROUP), -EPERM);
    posix_spawnattr_destroy(&attributes);
}

TEST(a_spawned_child_begins_with_the_signals_that_are_asked_for)
{
    posix_spawnattr_t attributes;
    sigset_t set;

    REQUIRE(posix_spawnattr_init(&attributes) == 0);
    sigemptyset(&set);
    sigaddset(&set, SIGHUP);
    posix_spawnattr_setsigmask(&attributes, &set);
    sigfillset(&set);
    posix_spawnattr_setsigdefault(&attributes, &set);
    signal(SIGUSR1, SIG_IGN);
    pid_t child = spawn_sleeper(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    signal(SIGUSR1, SIG_DFL);
    REQUIRE(child > 0);
    CHECK_EQ(kill(child, SIGHUP) | kill(child, SIGUSR1), 0);
    CHECK_EQ(status_of(child), SIGUSR1);
    posix_spawnattr_destroy(&attributes);
}

static int *map_object(int flags)
{
    int fd = shm_open("/object", flags, 0600);

    CHECK(fcntl(fd, F_GETFD) == FD_CLOEXEC && ftruncate(fd, PAGE) == 0);
    int *words = mmap(NULL, PAGE, READ_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return words;
}

TEST(a_shared_memory_object_is_found_by_name_and_outlives_it)
{
    int *words = map_object(O_RDWR | O_CREAT | O_EXCL);

    REQUIRE(words != MAP_FAILED);
    CHECK_FAILS(shm_open("/object", O_RDWR | O_CREAT | O_EXCL, 0600), EEXIST);
    CHECK_FAILS(shm_open("/../data/object", O_RDWR | O_CREAT, 0600), EINVAL);
    IN_CHILD(*map_object(O_RDWR) = 7);
    CHECK_EQ(shm_unlink("/object"), 0);
    CHECK_EQ(*words, 7);
    CHECK_FAILS(shm_open("/object", O_RDWR, 0), ENOENT);
    CHECK_FAILS(shm_unlink("/object"), ENOENT);
    munmap(words, PAGE);
}
