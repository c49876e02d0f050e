#include <fnmatch.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/stat.h>

#include "support.h"

TEST(a_child_gets_exactly_the_descriptors_that_posix_says)
{
    posix_spawn_file_actions_t actions;
    int ends[2];

    REQUIRE(pipe2(ends, O_CLOEXEC) == 0);
    CHECK(dup2(0, 20) == 20 && dup2(0, 21) == 21 && dup3(0, 22, O_CLOEXEC) == 22);
    CHECK_EQ(dup3(0, 23, O_CLOEXEC), 23);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, STDIN_FILENO);
    posix_spawn_file_actions_addclose(&actions, 21);
    posix_spawn_file_actions_adddup2(&actions, 23, 23);
    posix_spawn_file_actions_addopen(&actions, 1023, "/dev/null", O_RDONLY, 0);
    pid_t pid = start_role("list", &actions);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    CHECK_STR(drain(ends[0]), "1 2 20 23 1023 ");
    CHECK_EQ(status_of(pid), 0);
    for (int fd = 20; fd <= 23; fd++)
        close(fd);
}

TEST(duplicates_stay_duplicates)
{
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 5, "/bin/sh", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, 5, 6);
    CHECK_EQ(status_of(start_role("read_twins", &actions)), 0);
    posix_spawn_file_actions_destroy(&actions);
}

TEST(an_epoll_stays_behind_and_cannot_be_asked_for)
{
    posix_spawn_file_actions_t actions;
    int fd = epoll_create1(0);

    REQUIRE(fd >= 0);
    CHECK_EQ(system("true"), 0);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, 9);
    CHECK_EQ(posix_spawnp(NULL, "true", &actions, NULL, (char *[]){"true", NULL}, NULL), ENOTSUP);
    posix_spawn_file_actions_destroy(&actions);
    close(fd);
}

TEST(system_gives_the_wait_status)
{
    CHECK(system(NULL));
    CHECK_EQ(WEXITSTATUS(system("exit 7")), 7);
    CHECK_EQ(WEXITSTATUS(system("nobody 2>/dev/null")), 127);
}

TEST(a_child_shares_a_files_offset_and_gets_the_umask)
{
    struct stat status;
    mode_t before = umask(027);

    CHECK_EQ(system("sh -c 'echo a; echo b' > /tmp/both"), 0);
    CHECK(stat("/tmp/both", &status) == 0 && (status.st_mode & ACCESSPERMS) == 0640);
    CHECK_STR(drain(open("/tmp/both", O_RDONLY)), "a\nb\n");
    CHECK_EQ(umask(before), 027);
    unlink("/tmp/both");
}

TEST(popen_reads_and_writes)
{
    FILE *input = popen("echo one two | wc -w; exit 3", "r");
    char *line = NULL;
    size_t capacity = 0;

    REQUIRE(input);
    CHECK(getline(&line, &capacity, input) == 2 && CHECK_STR(line, "2\n"));
    CHECK_EQ(WEXITSTATUS(pclose(input)), 3);
    free(line);

    /* The second command must not hold the first one's input open. */
    FILE *first = popen("grep -q needle", "w");
    FILE *second = popen("grep -q needle", "w");
    REQUIRE(first && second);
    fputs("hay\n", first);
    fputs("needle\n", second);
    CHECK_EQ(WEXITSTATUS(pclose(first)), 1);
    CHECK_EQ(pclose(second), 0);
    CHECK(!popen("true", "rw") && errno == EINVAL);
    CHECK_FAILS(pclose(stdin), ECHILD);
}

TEST(one_user_and_no_symbolic_links)
{
    char text[8];

    CHECK_STR(getpwuid(geteuid())->pw_name, "root");
    CHECK_STR(getgrgid(getegid())->gr_name, "root");
    CHECK(!getpwnam("guest") && !getgrnam("guest"));
    CHECK_EQ(fchown(STDIN_FILENO, getuid(), -1), 0);
    CHECK_FAILS(chown("/bin/sh", 1, 0), EINVAL);
    CHECK_FAILS(readlink("/bin/sh", text, sizeof(text)), EINVAL);
    CHECK_FAILS(readlink("/bin/no", text, sizeof(text)), ENOENT);
    CHECK_FAILS(symlink("a", "/tmp/b"), ENOSYS);
    CHECK(fnmatch("*.[a-c]", "x.c", 0) == 0 && fnmatch("*.[a-c]", "x.d", 0) == FNM_NOMATCH);
}
