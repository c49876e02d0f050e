/* The calls that start a path at an open directory, and the nodes that mknod makes. */
#define _GNU_SOURCE
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "support.h"

static int new_directory(const char *path)
{
    CHECK_EQ(mkdir(path, 0755), 0);
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

TEST(an_open_directory_is_followed_through_a_rename)
{
    int at = new_directory("at-old");
    struct stat status;

    CHECK_EQ(rename("at-old", "at-new"), 0);
    int impostor = new_directory("at-old");
    int fd = openat(at, "file", O_WRONLY | O_CREAT, 0600);
    CHECK_EQ(write(fd, "text", 4), 4);
    close(fd);
    CHECK_STR(text_of("at-new/file"), "text");
    CHECK_EQ(mkdirat(at, "inner", 0700), 0);
    CHECK_EQ(linkat(at, "inner/../file", impostor, "link", 0), 0);
    CHECK_EQ(renameat(at, "file", AT_FDCWD, "at-new/inner/moved"), 0);
    CHECK_EQ(fchmodat(impostor, "link", 0640, 0), 0);
    CHECK_EQ(utimensat(at, "inner/moved", (struct timespec[]){{1, 0}, {2, 0}}, 0), 0);
    CHECK_EQ(fstatat(at, "../at-old/link", &status, AT_SYMLINK_NOFOLLOW), 0);
    CHECK(status.st_mode == (S_IFREG | 0640) && status.st_mtime == 2 && status.st_nlink == 2);
    CHECK_FAILS(faccessat(at, "file", F_OK, 0), ENOENT);
    CHECK_FAILS(unlinkat(at, "inner", AT_REMOVEDIR), ENOTEMPTY);
    CHECK_EQ(unlinkat(at, "inner/moved", 0) | unlinkat(at, "inner", AT_REMOVEDIR), 0);
    CHECK_EQ(rmdir("at-new"), 0);
    CHECK_FAILS(mkdirat(at, "late", 0700), ENOENT);
    CHECK_EQ(unlinkat(impostor, "link", 0) | rmdir("at-old") | close(at) | close(impostor), 0);
}

TEST(a_descriptor_that_is_no_directory_matters_only_to_a_relative_path)
{
    int plain = make_file("at-plain", "");
    int device = open("/dev/null", O_RDONLY);
    int stock = open("/etc/system.conf", O_RDONLY);
    struct stat status;

    CHECK_FAILS(openat(plain, "x", O_RDONLY), ENOTDIR);
    CHECK_FAILS(fstatat(device, ".", &status, 0), ENOTDIR);
    CHECK_FAILS(fchdir(stock), ENOTDIR);
    CHECK_FAILS(mkdirat(-1, "x", 0700), EBADF);
    CHECK_FAILS(unlinkat(AT_FDCWD, "at-plain", -1), EINVAL);
    CHECK_EQ(faccessat(-1, "/etc", F_OK, 0), 0);
    CHECK(fstatat(plain, "", &status, AT_EMPTY_PATH) == 0 && S_ISREG(status.st_mode));
    CHECK_EQ(close(plain) | close(device) | close(stock) | unlink("at-plain"), 0);
}

TEST(a_relative_path_crosses_between_file_systems)
{
    int here = open(".", O_RDONLY), etc = open("/etc", O_RDONLY), root = open("/", O_RDONLY);
    char before[PATH_MAX], path[PATH_MAX];
    struct statfs usage;

    REQUIRE(getcwd(before, sizeof(before)));
    CHECK_EQ(faccessat(etc, "system.conf", R_OK, 0), 0);
    CHECK_EQ(faccessat(here, "../etc/system.conf", R_OK, 0), 0);
    CHECK_EQ(faccessat(root, "tmp", W_OK, 0), 0);
    CHECK_FAILS(mkdirat(etc, "new", 0700), EROFS);
    CHECK_FAILS(linkat(etc, "system.conf", here, "copy", 0), EXDEV);
    CHECK(fstatfs(etc, &usage) == 0 && usage.f_flags == ST_RDONLY);
    CHECK(fstatfs(here, &usage) == 0 && usage.f_bfree > 0);
    CHECK_EQ(fchdir(etc), 0);
    CHECK_STR(getcwd(path, sizeof(path)), "/etc");
    CHECK_EQ(fchdir(here), 0);
    CHECK_STR(getcwd(path, sizeof(path)), before);
    CHECK_EQ(close(here) | close(etc) | close(root), 0);
}

TEST(the_name_of_a_socket_is_listed_as_one_and_cannot_be_opened)
{
    int at = new_directory("nodes");
    struct dirent **found = NULL;
    struct stat status;

    CHECK_EQ(mknodat(at, "socket", S_IFSOCK | 0777, 0) | mknodat(at, "plain", 0600, 0), 0);
    CHECK_FAILS(mknod("nodes/socket", S_IFIFO | 0600, 0), EEXIST);
    CHECK_FAILS(mknod("nodes/disk", S_IFBLK | 0600, 0), EPERM);
    CHECK_FAILS(open("nodes/socket", O_RDONLY), ENXIO);
    CHECK_FAILS(creat("nodes/socket", 0600), ENXIO);
    CHECK_FAILS(truncate("nodes/socket", 1), ENXIO);
    CHECK_EQ(chmod("nodes/socket", 0660), 0);
    CHECK(stat("nodes/socket", &status) == 0 && status.st_mode == (S_IFSOCK | 0660));
    REQUIRE(scandir("nodes", &found, NULL, alphasort) == 4);
    CHECK(found[2]->d_type == DT_REG && found[3]->d_type == DT_SOCK);
    CHECK_STR(found[3]->d_name, "socket");
    for (int i = 0; i < 4; i++)
        free(found[i]);
    free(found);
    CHECK_EQ(unlinkat(at, "socket", 0) | unlinkat(at, "plain", 0) | close(at) | rmdir("nodes"), 0);
}
