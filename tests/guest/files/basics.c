#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>
#include <time.h>

#include <chcore/fs.h>

#include "support.h"

#define MIB (1L << 20)

static long free_blocks(void)
{
    struct statvfs usage = {0};

    CHECK_EQ(statvfs(".", &usage), 0);
    return (long)usage.f_bfree;
}

TEST(offsets_follow_reads_writes_and_seeks)
{
    char text[8] = "";
    int fd = make_file("offsets", "0123456789");
    int appender = open("offsets", O_WRONLY | O_APPEND);

    CHECK_EQ(lseek(fd, -4, SEEK_CUR), 6);
    CHECK_EQ(pwrite(fd, "ab", 2, 0), 2);
    CHECK_EQ(write(appender, "END", 3), 3);
    CHECK_EQ(lseek(appender, 0, SEEK_CUR), 13);
    CHECK_EQ(read(fd, text, 7), 7);
    CHECK_STR(text, "6789END");
    CHECK_EQ(read(fd, text, 7), 0);
    CHECK_EQ(lseek(fd, -1, SEEK_END), 12);
    CHECK_FAILS(lseek(fd, -14, SEEK_END), EINVAL);
    CHECK_FAILS(read(appender, text, 1), EBADF);
    CHECK_STR(text_of("offsets"), "ab23456789END");
    CHECK_EQ(close(fd) | close(appender), 0);
}

TEST(large_transfers_are_whole_with_and_without_the_cache)
{
    static uint32_t words[100001], copy[100001];

    for (int cached = 0; cached < 2; cached++) {
        int fd = make_file("large", "x");

        CHECK_EQ(fs_set_page_cache(cached), 0);
        for (size_t i = 0; i < sizeof(words) / sizeof(*words); i++)
            words[i] = i * 3 + cached;
        CHECK_EQ(write(fd, words, sizeof(words)), sizeof(words));
        CHECK_EQ(pread(fd, copy, sizeof(copy), 1), sizeof(copy));
        CHECK(memcmp(words, copy, sizeof(words)) == 0);
        close(fd);
    }
}

TEST(holes_and_truncation)
{
    struct stat status;
    char bytes[4];
    int fd = make_file("sparse", "abcdef");

    CHECK_EQ(truncate("sparse", 2), 0);
    CHECK_EQ(pwrite(fd, "z", 1, 5120 * MIB), 1);
    CHECK_EQ(pread(fd, bytes, 4, 0), 4);
    CHECK(memcmp(bytes, "ab\0\0", 4) == 0);
    CHECK_EQ(fstat(fd, &status), 0);
    CHECK(status.st_size == 5120 * MIB + 1 && status.st_blocks < 64);
    CHECK_FAILS(pwrite(fd, "z", 1, INT64_MAX - 1), EFBIG);
    CHECK_FAILS(ftruncate(fd, -1), EINVAL);
    CHECK_EQ(ftruncate(fd, 1) | fsync(fd) | close(fd), 0);
    CHECK_STR(text_of("sparse"), "a");
}

TEST(modes_and_times)
{
    struct stat status;
    int fd = make_file("times", "");

    CHECK_EQ(utimes("times", (struct timeval[]){{-5, 250000}, {1000, 1}}), 0);
    CHECK_EQ(futimens(fd, (struct timespec[]){{0, UTIME_OMIT}, {2000, 7}}), 0);
    CHECK_EQ(chmod("times", 0750) | stat("times", &status), 0);
    CHECK_EQ(status.st_mode, S_IFREG | 0750);
    CHECK(status.st_atime == -5 && status.st_atim.tv_nsec == 250000000);
    CHECK(status.st_mtime == 2000 && status.st_mtim.tv_nsec == 7);
    CHECK_EQ(write(fd, "x", 1), 1);
    CHECK_EQ(fstat(fd, &status) | close(fd), 0);
    CHECK(labs(status.st_mtime - time(NULL)) < 30);
    CHECK_FAILS(chmod("/bin/sh", 0), EROFS);
}

TEST(an_open_file_outlives_its_names)
{
    char text[5] = "";
    int fd = make_file("first", "kept");
    long before = free_blocks();

    CHECK_EQ(link("first", "second") | unlink("first"), 0);
    CHECK_STR(text_of("second"), "kept");
    close(make_file("third", ""));
    CHECK_EQ(rename("third", "second"), 0);
    CHECK_EQ(pread(fd, text, 4, 0), 4);
    CHECK_STR(text, "kept");
    CHECK_EQ(free_blocks(), before);
    close(fd);
    CHECK_EQ(free_blocks(), before + 1);
}

TEST(wrong_paths_give_their_errors)
{
    char name[257] = "";

    close(make_file("plain", ""));
    CHECK_EQ(mkdir("folder", 0755) | mkdir("folder/inner/", 0755), 0);
    CHECK_FAILS(open("plain", O_CREAT | O_EXCL, 0), EEXIST);
    CHECK_FAILS(open("plain/", O_RDONLY), ENOTDIR);
    CHECK_FAILS(open("plain", O_DIRECTORY), ENOTDIR);
    CHECK_FAILS(open("folder", O_RDWR), EISDIR);
    CHECK_FAILS(open("missing/file", O_CREAT, 0), ENOENT);
    CHECK_FAILS(rmdir("folder"), ENOTEMPTY);
    CHECK_FAILS(rmdir("/tmp"), EBUSY);
    CHECK_FAILS(rename("folder", "folder/inner/deeper"), EINVAL);
    CHECK_FAILS(rename("plain", "/plain"), EXDEV);
    CHECK_FAILS(creat(memset(name, 'n', 256), 0644), ENAMETOOLONG);
    CHECK_EQ(close(creat(name + 1, 0644)), 0);
    CHECK_EQ(remove("folder/inner") | remove("folder") | remove("plain"), 0);
}

TEST(a_directory_can_be_emptied_while_it_is_read)
{
    char path[300];
    int seen = 0;

    CHECK_EQ(mkdir("many", 0755), 0);
    for (int i = 0; i < 300; i++) {
        snprintf(path, sizeof(path), "many/%040d", i);
        close(make_file(path, ""));
    }

    DIR *directory = opendir("many");
    REQUIRE(directory);
    CHECK_EQ(fsync(dirfd(directory)), 0);
    CHECK_STR(readdir(directory)->d_name, ".");
    rewinddir(directory);
    for (struct dirent *entry; (entry = readdir(directory)); seen++) {
        snprintf(path, sizeof(path), "many/%s", entry->d_name);
        CHECK(entry->d_type == DT_DIR || unlink(path) == 0);
    }
    CHECK_EQ(seen, 302);
    CHECK_EQ(closedir(directory) | rmdir("many"), 0);
}

TEST(a_child_shares_its_parents_offset)
{
    int fd = make_file("shared", "parent ");

    CHECK_EQ(status_of(start_role("write", fd)), 0);
    CHECK_EQ(write(fd, "again ", 6), 6);

    int child = start_role("write", fd);
    close(fd);
    CHECK_EQ(status_of(child), 0);
    CHECK_STR(text_of("shared"), "parent child again child ");
}

TEST(a_full_disk_gives_enospc_and_loses_nothing)
{
    static char bytes[MIB];
    struct stat status;
    off_t written = 0;

    close(make_file("precious", "precious"));

    int fd = make_file("filler", "");
    long before = free_blocks();
    for (ssize_t size; (size = write(fd, bytes, sizeof(bytes))) > 0;)
        written += size;
    CHECK_EQ(errno, ENOSPC);
    CHECK(free_blocks() < 3);
    CHECK_EQ(fsync(fd) | fstat(fd, &status), 0);
    CHECK_EQ(status.st_size, written);
    CHECK_STR(text_of("precious"), "precious");
    CHECK_EQ(close(fd) | unlink("filler"), 0);
    CHECK_EQ(free_blocks(), before);
}
