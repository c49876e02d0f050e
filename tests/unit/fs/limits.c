/* What the model's small world does not reach: size, number, and the cache's bounds. */
#include <errno.h>
#include <stdlib.h>

#include <cases.h>

#include "disk.h"

#define MIB (1UL << 20)

static struct volume *remount(struct volume *volume, struct disk *disk)
{
    CHECK_EQ(volume_sync(volume), 0);
    volume_free(volume);
    volume = disk_mount(disk);
    if (!volume) {
        printf("FAIL remount: %s\n", refusal);
        exit(1);
    }
    return volume;
}

static void finish(struct volume *volume, struct disk *disk)
{
    volume_free(remount(volume, disk));
    disk_free(disk);
}

TEST(a_file_larger_than_the_cache_fills_the_disk_and_gives_it_back)
{
    const size_t size = 48 * MIB;
    struct disk *disk = disk_formatted(size / DISK_BLOCK);
    struct volume *volume = disk_mount(disk);
    uint32_t *words = malloc(size);
    struct disk_inode status;

    for (size_t i = 0; i < size / sizeof(*words); i++)
        words[i] = i;
    put_file(volume, "/kept", "kept", 4);

    uint32_t free_before = volume_usage(volume).free_blocks;
    CHECK_EQ(put_file(volume, "/large", words, size), -ENOSPC);
    CHECK_EQ(volume_usage(volume).free_blocks, 0);
    CHECK(volume_lookup(volume, DISK_ROOT, "/large", &status) > 0 && status.size > 45 * MIB);
    CHECK(file_holds(volume, "/large", words, status.size));
    volume = remount(volume, disk);
    CHECK(file_holds(volume, "/large", words, status.size));
    CHECK_EQ(volume_remove(volume, DISK_ROOT, "/large", false), 0);
    CHECK_EQ(volume_usage(volume).free_blocks, free_before);
    CHECK(put_file(volume, "/again", words + 1, status.size) > 0);
    CHECK(file_holds(volume, "/kept", "kept", 4));
    free(words);
    finish(volume, disk);
}

TEST(a_sparse_file_reaches_a_tebibyte)
{
    struct disk *disk = disk_formatted(DISK_LEAST_BLOCKS);
    struct volume *volume = disk_mount(disk);
    long inode = volume_open(volume, DISK_ROOT, "/sparse", VOLUME_CREATE, 0644);
    uint64_t at = DISK_FILE_MAX - 2;
    char bytes[4];

    CHECK_EQ(volume_write(volume, inode, "abc", 3, &at), 2);
    CHECK_EQ(volume_write(volume, inode, "c", 1, &at), -EFBIG);
    CHECK_EQ(volume_truncate(volume, inode, DISK_FILE_MAX + 1), -EFBIG);
    volume = remount(volume, disk);
    CHECK_EQ(volume_read(volume, inode, bytes, 4, DISK_FILE_MAX - 3), 3);
    CHECK(memcmp(bytes, "\0ab", 3) == 0);
    CHECK_EQ(volume_next_data(volume, inode, 0), DISK_FILE_MAX - DISK_BLOCK);
    finish(volume, disk);
}

/* One block in each indirect block, so that removing it frees more than the cache holds. */
TEST(removing_a_scattered_file_is_one_transaction)
{
    struct disk *disk = disk_formatted(16384);
    struct volume *volume = disk_mount(disk);
    long inode = volume_open(volume, DISK_ROOT, "/scattered", VOLUME_CREATE, 0644);
    uint32_t free_before = volume_usage(volume).free_blocks;

    for (uint64_t i = 0; i < 6000; i++)
        CHECK_EQ(volume_write(volume, inode, "x", 1, &(uint64_t){i * 4 * MIB}), 1);
    volume = remount(volume, disk);
    CHECK_EQ(volume_remove(volume, DISK_ROOT, "/scattered", false), 0);
    disk->writes = 0;
    CHECK_EQ(volume_sync(volume), 0);
    CHECK_EQ(disk->writes, 1);
    CHECK_EQ(volume_usage(volume).free_blocks, free_before);
    finish(volume, disk);
}

static const char *numbered(unsigned number)
{
    static char path[DISK_NAME_MAX + 2];

    snprintf(path, sizeof(path), "/%0*u", (int)(1 + number % DISK_NAME_MAX), number);
    return path;
}

TEST(a_directory_takes_every_inode_and_reuses_its_gaps)
{
    struct disk *disk = disk_formatted(32768);
    struct volume *volume = disk_mount(disk);
    unsigned count = volume_usage(volume).free_inodes;
    struct disk_inode before;
    struct disk_inode status;

    for (unsigned i = 0; i < count; i++)
        CHECK(put_file(volume, numbered(i), "", 0) > 0);
    CHECK_EQ(put_file(volume, "/one more", "", 0), -ENOSPC);
    volume_lookup(volume, DISK_ROOT, "/", &before);
    for (unsigned i = 0; i < count; i += 3)
        CHECK_EQ(volume_remove(volume, DISK_ROOT, numbered(i), false), 0);
    for (int pass = 0; pass < 2; pass++, volume = remount(volume, disk)) {
        for (unsigned i = 0; i < count; i++)
            CHECK_EQ(volume_lookup(volume, DISK_ROOT, numbered(i), &status) > 0, i % 3 != 0);
    }
    for (unsigned i = 0; i < count; i += 3)
        CHECK(put_file(volume, numbered(i), "", 0) > 0);
    volume_lookup(volume, DISK_ROOT, "/", &status);
    CHECK(status.size < before.size * 11 / 10);
    finish(volume, disk);
}

TEST(a_file_that_was_open_without_a_name_is_freed_at_mount)
{
    struct disk *disk = disk_formatted(DISK_LEAST_BLOCKS);
    struct volume *volume = disk_mount(disk);

    put_file(volume, "/orphan", "bytes", 5);

    struct volume_usage with = volume_usage(volume);
    volume_open(volume, DISK_ROOT, "/orphan", 0, 0);
    volume_remove(volume, DISK_ROOT, "/orphan", false);
    CHECK_EQ(volume_usage(volume).free_blocks, with.free_blocks);
    volume = remount(volume, disk);
    CHECK_EQ(volume_usage(volume).free_blocks, with.free_blocks + 1);
    CHECK_EQ(volume_usage(volume).free_inodes, with.free_inodes + 1);
    finish(volume, disk);
}

TEST(without_the_page_cache_every_transfer_reaches_the_disk)
{
    struct disk *disk = disk_formatted(DISK_LEAST_BLOCKS);
    struct volume *volume = disk_mount(disk);

    for (int enabled = 0; enabled < 2; enabled++) {
        CHECK_EQ(volume_set_page_cache(volume, enabled), 0);
        put_file(volume, "/file", "warm", 4);
        disk->reads = disk->writes = 0;
        put_file(volume, "/file", "page", 4);
        for (int i = 0; i < 5; i++)
            CHECK(file_holds(volume, "/file", "page", 4));
        CHECK_EQ(disk->writes, enabled ? 0 : 1);
        CHECK_EQ(disk->reads, enabled ? 0 : 5);
    }
    finish(volume, disk);
}

TEST(a_read_only_disk_is_read_with_its_log_and_never_written)
{
    struct disk *disk = disk_formatted(DISK_LEAST_BLOCKS);
    struct volume *volume = disk_mount(disk);

    put_file(volume, "/file", "logged", 6);
    volume_sync(volume);
    disk->device.read_only = true;
    disk->writes = 0;
    volume = remount(volume, disk);
    CHECK(file_holds(volume, "/file", "logged", 6));
    CHECK_EQ(put_file(volume, "/file", "", 0), -EROFS);
    CHECK_EQ(volume_remove(volume, DISK_ROOT, "/file", false), -EROFS);
    CHECK_EQ(volume_checkpoint(volume), 0);
    CHECK_EQ(disk->writes, 0);
    finish(volume, disk);
}

TEST(the_name_of_a_socket_outlasts_a_mount_as_an_ordinary_empty_file)
{
    struct disk *disk = disk_formatted(DISK_LEAST_BLOCKS);
    struct volume *volume = disk_mount(disk);
    struct disk_inode inode;

    CHECK_EQ(volume_make_node(volume, DISK_ROOT, "/odd", DISK_DIRECTORY), -EINVAL);
    CHECK_EQ(volume_make_node(volume, DISK_ROOT, "/socket", DISK_SOCKET | 0600), 0);
    volume = remount(volume, disk);

    long number = volume_lookup(volume, DISK_ROOT, "/socket", &inode);
    CHECK(inode.mode == (DISK_FILE | 0600) && disk_mode_shown(&inode) == (DISK_SOCKET | 0600));
    CHECK_EQ(volume_stands_for(volume, number), DISK_SOCKET);
    CHECK_EQ(volume_remove(volume, DISK_ROOT, "/socket", false), 0);
    CHECK_EQ(volume_open(volume, DISK_ROOT, "/next", VOLUME_CREATE | VOLUME_WRITE, 0600), number);
    CHECK_EQ(volume_stands_for(volume, number), 0);
    finish(volume, disk);
}
