/* A bookmark leads to its directory, or nowhere. */
#include <cases.h>

#include "disk.h"

static struct disk *disk;
static struct volume *volume;
static int64_t time_ns;

static int64_t ticking_clock(void)
{
    return time_ns += 1000;
}

static void mount_again(void)
{
    char reason[VOLUME_REASON_BYTES];

    volume_free(volume);
    volume = volume_mount(&disk->device, ticking_clock, reason);
    CHECK(volume);
}

static void start(void)
{
    disk = disk_formatted(DISK_LEAST_BLOCKS);
    volume = NULL;
    mount_again();
}

static void finish(void)
{
    volume_sync(volume);
    mount_again(); /* which checks the whole structure */
    volume_free(volume);
    disk_free(disk);
}

static struct volume_bookmark make(const char *path)
{
    struct volume_bookmark mark = {0};
    struct disk_inode status;

    CHECK_EQ(volume_make_directory(volume, DISK_ROOT, path, 0755), 0);
    CHECK_EQ(volume_make_bookmark(volume, volume_lookup(volume, DISK_ROOT, path, &status), &mark),
             0);
    return mark;
}

static const char *path_of(const struct volume_bookmark *mark)
{
    static char path[100];
    long result = volume_follow(volume, mark);

    if (result > 0)
        result = volume_path_of(volume, result, path, sizeof(path) - 1);
    if (result < 0)
        return result == -ENOENT ? "gone" : result == -ESTALE ? "stale" : "error";
    path[result] = '\0';
    return path;
}

TEST(a_bookmark_follows_renames_and_outlives_mounts)
{
    start();
    make("/a");

    struct volume_bookmark mark = make("/a/b");
    CHECK_EQ(volume_rename(volume, DISK_ROOT, "/a", DISK_ROOT, "/c"), 0);
    CHECK_STR(path_of(&mark), "/c/b");
    CHECK_EQ(volume_rename(volume, DISK_ROOT, "/c", mark.inode, "/inside"), -EINVAL);
    CHECK_EQ(volume_rename(volume, mark.inode, "/", DISK_ROOT, "/x"), -EBUSY);
    CHECK_EQ(volume_remove(volume, mark.inode, "", true), -EBUSY);
    CHECK_EQ(volume_rename(volume, DISK_ROOT, "/c/b", DISK_ROOT, "/d") | volume_sync(volume), 0);
    mount_again();
    CHECK_STR(path_of(&mark), "/d");
    CHECK_EQ(volume_path_of(volume, mark.inode, (char[1]){0}, 1), -ENAMETOOLONG);

    /* With a new access time and a new name, nothing on the disk tells that it is the same. */
    CHECK_EQ(volume_make_bookmark(volume, mark.inode, &mark), 0);
    CHECK_EQ(volume_set_attributes(volume, mark.inode, NULL, &(int64_t){5}, NULL), 0);
    volume_sync(volume);
    mount_again();
    CHECK_STR(path_of(&mark), "/d");
    CHECK_EQ(volume_rename(volume, DISK_ROOT, "/d", DISK_ROOT, "/e"), 0);
    CHECK_STR(path_of(&mark), "stale");
    finish();
}

TEST(a_bookmark_never_leads_to_the_next_user_of_its_inode)
{
    start();

    struct volume_bookmark first = make("/a");
    CHECK_EQ(volume_remove(volume, DISK_ROOT, "/a", true), 0);
    CHECK_STR(path_of(&first), "gone");

    struct volume_bookmark second = make("/b");
    CHECK_EQ(second.inode, first.inode);
    CHECK_STR(path_of(&first), "gone");
    volume_sync(volume);
    mount_again();
    CHECK_STR(path_of(&first), "stale");
    CHECK_EQ(volume_remove(volume, DISK_ROOT, "/b", true), 0);

    struct volume_bookmark unsynced = make("/c");
    CHECK_EQ(unsynced.inode, first.inode);
    CHECK_STR(path_of(&second), "gone");
    mount_again();
    CHECK_STR(path_of(&unsynced), "stale");
    CHECK_STR(path_of(&second), "/b");
    for (uint32_t inode = 0; inode < 100; inode++)
        CHECK_EQ(volume_follow(volume, &(struct volume_bookmark){inode, 0, INT64_MAX, 0}) > 0,
                 inode == DISK_ROOT || inode == second.inode);
    finish();
}

TEST(an_open_directory_that_is_removed_keeps_its_parents_and_takes_no_names)
{
    start();

    uint32_t free_inodes = volume_usage(volume).free_inodes;
    struct volume_bookmark outer = make("/a");
    struct volume_bookmark inner = make("/a/b");
    CHECK_EQ(volume_open(volume, inner.inode, "", 0, 0), inner.inode);
    CHECK_EQ(volume_remove(volume, DISK_ROOT, "/a/b", true), 0);
    CHECK_EQ(volume_remove(volume, DISK_ROOT, "/a", true), 0);
    CHECK_EQ(volume_follow(volume, &outer), outer.inode);
    CHECK_STR(path_of(&inner), "gone");
    CHECK_EQ(volume_open(volume, inner.inode, "/new", VOLUME_CREATE, 0644), -ENOENT);
    CHECK_EQ(volume_make_directory(volume, outer.inode, "/new", 0755), -ENOENT);
    CHECK_EQ(volume_close(volume, inner.inode), 0);
    CHECK_EQ(volume_follow(volume, &outer), -ENOENT);
    CHECK_EQ(volume_usage(volume).free_inodes, free_inodes);
    finish();
}
