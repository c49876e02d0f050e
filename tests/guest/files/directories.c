/* The working directory, and what "." and ".." mean. */
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <chcore/process.h>

#include "support.h"

static char top[PATH_MAX];

/* The working directory, from the one that the cases start in. */
static const char *where(void)
{
    static char path[PATH_MAX];

    return getcwd(path, sizeof(path)) ? path + strlen(top) : strerror(errno);
}

static const char *at_top(const char *name)
{
    static char paths[2][2 * PATH_MAX];
    static int turn;
    char *path = paths[turn ^= 1];

    snprintf(path, sizeof(*paths), "%s/%s", top, name);
    return path;
}

static bool enter_new(const char *outer, const char *inner)
{
    return getcwd(top, sizeof(top)) && mkdir(outer, 0755) == 0 && mkdir(inner, 0755) == 0 &&
           chdir(inner) == 0;
}

TEST(the_working_directory_follows_a_rename)
{
    char path[PATH_MAX];

    REQUIRE(enter_new("old", "old/in"));
    CHECK_EQ(rename(at_top("old"), at_top("new")), 0);
    CHECK_EQ(mkdir(at_top("old"), 0755) | mkdir(at_top("old/in"), 0755), 0);
    close(make_file("note", "mine"));
    CHECK_EQ(status_of(start_role("create", STDOUT_FILENO)), 0);
    CHECK_STR(where(), "/new/in");
    CHECK_STR(realpath("../in/./note", path), at_top("new/in/note"));
    CHECK_EQ(rename("note", "../up") | link("../up", "back"), 0);
    CHECK_FAILS(rename(at_top("new"), "below"), EINVAL);
    CHECK_EQ(rename("../in", "../../moved") | chdir(".."), 0);
    CHECK_STR(where(), "");
    CHECK_STR(text_of("new/up"), "mine");
    CHECK_EQ(unlink("moved/back") | unlink("moved/by-child") | rmdir("old/in"), 0);
    CHECK_EQ(chdir(top), 0);
}

TEST(a_removed_working_directory_is_empty_and_can_be_left)
{
    struct stat status;

    REQUIRE(enter_new("gone", "gone/in"));
    CHECK_EQ(rmdir("../in") | rmdir(at_top("gone")), 0);
    CHECK_EQ(mkdir(at_top("gone"), 0755) | mkdir(at_top("gone/in"), 0755), 0);
    CHECK_FAILS(creat("note", 0644), ENOENT);
    CHECK_FAILS(mkdir("folder", 0755), ENOENT);
    CHECK_FAILS(rename(at_top("gone/in"), "here"), ENOENT);
    CHECK_STR(where(), strerror(ENOENT));
    CHECK(stat(".", &status) == 0 && status.st_nlink == 0);
    CHECK_EQ(status_of(start_role("create", STDOUT_FILENO)), ENOENT);
    CHECK_EQ(chdir("../.."), 0);
    CHECK_STR(where(), "");
    CHECK_EQ(chdir(top) | rmdir("gone/in"), 0);
}

TEST(the_working_directory_outlives_the_server)
{
    REQUIRE(enter_new("lasting", "lasting/in"));
    CHECK_EQ(rename("../in", "../before"), 0);
    sync();
    CHECK_EQ(process_kill("fs", SIGKILL, KILL_AWAIT_RESTART, NULL), 0);
    CHECK_EQ(rename("../before", "../after") | mkdir("../in", 0755), 0);
    CHECK_EQ(status_of(start_role("create", STDOUT_FILENO)), 0);
    CHECK_STR(where(), "/lasting/after");
    CHECK_EQ(unlink(at_top("lasting/after/by-child")), 0);
    CHECK_EQ(rmdir("../after") | mkdir(at_top("lasting/after"), 0755), 0);
    CHECK_FAILS(creat("note", 0644), ENOENT);
    CHECK_EQ(chdir(top), 0);
}

TEST(dots_need_a_directory_before_them)
{
    CHECK_EQ(mkdir("d", 0755) | mkdir("d/e", 0755) | close(make_file("keep", "kept")), 0);
    CHECK_FAILS(open("nosuch/../keep", O_RDONLY), ENOENT);
    CHECK_FAILS(unlink("nosuch/../keep"), ENOENT);
    CHECK_FAILS(open("keep/../keep", O_RDONLY), ENOTDIR);
    CHECK_FAILS(open("keep/.", O_RDONLY), ENOTDIR);
    CHECK_FAILS(mkdir("nosuch/.", 0755), ENOENT);
    CHECK_FAILS(rename("d", "nosuch/."), ENOENT);
    CHECK_FAILS(chdir("nosuch/.."), ENOENT);
    CHECK_FAILS(access("/nosuch/../bin", F_OK), ENOENT);
    CHECK_FAILS(access("/bin/sh/..", F_OK), ENOTDIR);
    CHECK_FAILS(access("/tmp/nosuch/../../bin", F_OK), ENOENT);
    CHECK_STR(text_of("d/e/.././/../keep"), "kept");
}

TEST(a_name_that_ends_in_dots_is_neither_removed_nor_made)
{
    CHECK_EQ(mkdir("dotted", 0755) | mkdir("dotted/e", 0755), 0);
    CHECK_FAILS(rmdir("dotted/e/."), EINVAL);
    CHECK_FAILS(rmdir("dotted/e/./"), EINVAL);
    CHECK_FAILS(rmdir("dotted/e/.."), ENOTEMPTY);
    CHECK_FAILS(unlink("dotted/."), EISDIR);
    CHECK_FAILS(rename("dotted/e/.", "other"), EBUSY);
    CHECK_FAILS(rename("dotted/e", "dotted/e/.."), EBUSY);
    CHECK_FAILS(mkdir("dotted/e/..", 0755), EEXIST);
    CHECK_FAILS(creat("dotted/.", 0644), EISDIR);
    CHECK_EQ(rmdir("dotted/./e/") | rmdir("dotted"), 0);
}

TEST(two_dots_lead_across_mount_points)
{
    char path[PATH_MAX];

    REQUIRE(enter_new("crossing", "crossing/in"));
    CHECK_STR(realpath("../../../bin/../etc/", path), "/etc");
    CHECK_STR(realpath("../../../../..", path), "/");
    CHECK_STR(realpath("/bin/../tmp/.", path), "/tmp");
    CHECK_EQ(chdir(top), 0);

    /* A path that is remembered must not be one whose meaning can change. */
    CHECK_EQ(close(open(at_top("crossing/../../etc/system.conf"), O_RDONLY)), 0);
    CHECK_EQ(rmdir("crossing/in") | rmdir("crossing"), 0);
    CHECK_FAILS(open(at_top("crossing/../../etc/system.conf"), O_RDONLY), ENOENT);
}
