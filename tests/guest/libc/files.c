#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chcore/bootfs.h>

#include "support.h"

TEST(read_and_seek)
{
    char text[16] = {0};
    int fd = open(DIGITS_FILE, O_RDONLY);

    CHECK_EQ(read(fd, text, 4), 4);
    CHECK_EQ(pread(fd, text + 4, 2, 8), 2);
    CHECK_EQ(read(fd, text + 6, 9), 6);
    CHECK_STR(text, "012389456789");
    CHECK_EQ(read(fd, text, 1), 0);
    CHECK_EQ(lseek(fd, -3, SEEK_END), 7);
    CHECK_EQ(lseek(fd, 100, SEEK_CUR), 107);
    CHECK_EQ(read(fd, text, 1), 0);
    CHECK_FAILS(lseek(fd, -108, SEEK_CUR), EINVAL);
    CHECK_FAILS(lseek(fd, LONG_MAX, SEEK_CUR), EOVERFLOW);
    CHECK_FAILS(pread(fd, text, 1, -1), EINVAL);
    CHECK_EQ(close(fd), 0);
}

TEST(stdio_reads_files)
{
    char text[16];
    FILE *stream = fopen(DIGITS_FILE, "r");

    REQUIRE(stream);
    CHECK(fseek(stream, 0, SEEK_END) == 0 && ftell(stream) == 10);
    CHECK_EQ(fseek(stream, 6, SEEK_SET), 0);
    CHECK_STR(fgets(text, sizeof(text), stream), "6789");
    CHECK(fgetc(stream) == EOF && feof(stream));
    CHECK_EQ(fclose(stream), 0);
}

TEST(stat_describes)
{
    struct stat file, again, directory;
    int fd = open("/fixture/../fixture//./digits", O_RDONLY);

    REQUIRE(!stat(DIGITS_FILE, &file) && !fstat(fd, &again) && !lstat("/fixture/", &directory));
    CHECK(S_ISREG(file.st_mode) && file.st_size == 10 && S_ISDIR(directory.st_mode));
    CHECK(file.st_ino == again.st_ino && file.st_ino != directory.st_ino);
    CHECK_EQ(sizeof(file.st_ino), 8);
    CHECK_EQ(access("/bin/libc", R_OK | X_OK), 0);
    CHECK_FAILS(access(DIGITS_FILE, X_OK), EACCES);
    close(fd);
}

TEST(bad_paths)
{
    char name[NAME_MAX + 2] = {0};
    int fd = open("/fixture", O_RDONLY);

    CHECK_FAILS(read(fd, name, 1), EISDIR);
    close(fd);
    CHECK_FAILS(open("", O_RDONLY), ENOENT);
    CHECK_FAILS(open("/fixture/missing", O_RDONLY), ENOENT);
    CHECK_FAILS(open(DIGITS_FILE "/", O_RDONLY), ENOTDIR);
    CHECK_FAILS(open(DIGITS_FILE "/x", O_RDONLY), ENOTDIR);
    CHECK_FAILS(open(DIGITS_FILE, O_RDONLY | O_DIRECTORY), ENOTDIR);
    CHECK_FAILS(open(memset(name, 'n', NAME_MAX + 1), O_RDONLY), ENAMETOOLONG);
}

TEST(the_image_is_read_only)
{
    CHECK_FAILS(open(DIGITS_FILE, O_WRONLY), EROFS);
    CHECK_FAILS(open(DIGITS_FILE, O_RDONLY | O_TRUNC), EROFS);
    CHECK_FAILS(open(DIGITS_FILE, O_WRONLY | O_CREAT | O_EXCL, 0600), EEXIST);
    CHECK_FAILS(open("/fixture", O_WRONLY), EISDIR);
    CHECK_FAILS(creat("/new", 0600), EROFS);
    CHECK_FAILS(creat("/missing/new", 0600), ENOENT);
    CHECK_FAILS(mkdir("/fixture/new/", 0700), EROFS);
    CHECK_FAILS(mkdir("/fixture", 0700), EEXIST);
    CHECK_FAILS(unlink(DIGITS_FILE), EROFS);
    CHECK_FAILS(rmdir("/fixture/deep"), EROFS);
    CHECK_FAILS(rename(DIGITS_FILE, "/other"), EROFS);
    CHECK_FAILS(access(DIGITS_FILE, W_OK), EROFS);
    CHECK(!fopen(DIGITS_FILE, "w") && errno == EROFS);
}

static const char *listing(DIR *directory)
{
    static char text[200];
    size_t length = 0;

    text[0] = '\0';
    for (struct dirent *entry; length < sizeof(text) && (entry = readdir(directory));)
        length += snprintf(text + length, sizeof(text) - length, "%s%s ", entry->d_name,
                           entry->d_type == DT_DIR ? "/" : "");
    return text;
}

TEST(directories_list)
{
    DIR *directory = opendir("/fixture");

    REQUIRE(directory);
    CHECK_STR(listing(directory), "./ ../ deep/ digits empty ");
    CHECK_STR(listing(directory), "");
    rewinddir(directory);
    for (int i = 0; i < 3; i++)
        CHECK(readdir(directory));

    long position = telldir(directory);
    CHECK_STR(listing(directory), "digits empty ");
    seekdir(directory, position);
    CHECK_STR(listing(directory), "digits empty ");
    seekdir(directory, LONG_MAX);
    CHECK_STR(listing(directory), "");
    CHECK_EQ(closedir(directory), 0);
    CHECK(!opendir(DIGITS_FILE) && errno == ENOTDIR);
}

TEST(working_directory)
{
    char path[PATH_MAX];

    REQUIRE(chdir("/fixture/deep/") == 0);
    CHECK_STR(getcwd(path, sizeof(path)), "/fixture/deep");
    CHECK(!getcwd(path, 13) && errno == ERANGE);
    CHECK_STR(realpath("./../digits", path), DIGITS_FILE);
    CHECK_EQ(access("caf\xc3\xa9", R_OK), 0);
    CHECK_FAILS(chdir("../digits"), ENOTDIR);
    CHECK_FAILS(chdir("missing"), ENOENT);
    CHECK_EQ(chdir("../../../.."), 0);

    char *allocated = getcwd(NULL, 0);
    CHECK_STR(allocated, "/");
    free(allocated);
}

static const char *matches(const char *pattern, int flags)
{
    static char text[200];
    glob_t found;

    text[0] = '\0';
    int result = glob(pattern, flags, NULL, &found);
    CHECK_EQ(result, found.gl_pathc ? 0 : GLOB_NOMATCH);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        strlcat(text, found.gl_pathv[i], sizeof(text));
        strlcat(text, " ", sizeof(text));
    }
    globfree(&found);
    return text;
}

TEST(glob_finds_paths)
{
    glob_t found = {.gl_offs = 1};

    CHECK_STR(matches("/fixture/*", GLOB_MARK), "/fixture/deep/ /fixture/digits /fixture/empty ");
    CHECK_STR(matches("/dev/*t*", 0), "/dev/tty ");
    CHECK_STR(matches("fix?ure/*/", 0), "fixture/deep/ ");
    CHECK_STR(matches("/fixture/[c-d]*/../\\empty", 0), "/fixture/deep/../empty ");
    CHECK_STR(matches("/fixture/\\empty", GLOB_NOESCAPE), "");
    CHECK_STR(matches("/fixture/*/*/*", 0), "");
    CHECK_STR(matches("", 0), "");
    CHECK_STR(matches("/missing/*", GLOB_NOCHECK), "/missing/* ");
    REQUIRE(glob("/fixture/e*", GLOB_DOOFFS, NULL, &found) == 0);
    REQUIRE(glob(DIGITS_FILE, GLOB_DOOFFS | GLOB_APPEND, NULL, &found) == 0);
    CHECK(found.gl_pathc == 2 && !found.gl_pathv[0] && !found.gl_pathv[3]);
    CHECK_STR(basename(found.gl_pathv[1]), "empty");
    CHECK_STR(dirname(found.gl_pathv[2]), "/fixture");
    globfree(&found);
}

TEST(bytes_in_place)
{
    const void *bytes = NULL;
    size_t size = 0;

    REQUIRE(bootfs_file(DIGITS_FILE, &bytes, &size) == 0);
    CHECK(size == 10 && memcmp(bytes, "0123456789", 10) == 0);
    CHECK(bootfs_file("/fixture/empty", &bytes, &size) == 0 && size == 0);
    CHECK_EQ(bootfs_file("/fixture", &bytes, &size), -EISDIR);
    CHECK_EQ(bootfs_file("/missing", &bytes, &size), -ENOENT);
}

TEST(devices)
{
    char byte = 0;
    int null = open("/dev/null", O_RDWR | O_CREAT | O_TRUNC, 0600);
    int tty = open("/dev/tty", O_RDWR);

    CHECK_EQ(write(null, "gone", 4), 4);
    CHECK_EQ(read(null, &byte, 1), 0);
    CHECK(!isatty(null) && errno == ENOTTY);
    CHECK(isatty(tty));
    CHECK_FAILS(lseek(tty, 0, SEEK_SET), ESPIPE);
    close(null);
    close(tty);
}

static ino_t inode_opened_by(const char *path)
{
    struct stat status = {0};
    int fd = open(path, O_RDONLY);

    if (fd >= 0) {
        CHECK_EQ(fstat(fd, &status), 0);
        close(fd);
    }
    return status.st_ino;
}

TEST(a_remembered_name_opens_only_what_it_names_now)
{
    struct stat page;

    REQUIRE(stat("/www/1k.html", &page) == 0);
    for (int round = 0; round < 2; round++) {
        CHECK_EQ(inode_opened_by("/www/1k.html"), page.st_ino);
        CHECK_EQ(inode_opened_by("/xww/1k.html"), 0); /* the same length and ending */
        CHECK(open("/www/1k.html", O_RDWR) < 0 && errno == EROFS);
        CHECK(open("/www/1k.html", O_RDONLY | O_DIRECTORY) < 0 && errno == ENOTDIR);
        REQUIRE(chdir("/www") == 0);
        CHECK_EQ(inode_opened_by("./1k.html"), page.st_ino);
        REQUIRE(chdir("/") == 0);
        CHECK_EQ(inode_opened_by("./1k.html"), 0);
    }
}
