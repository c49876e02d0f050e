#include "seed.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include <chcore/bootfs.h>
#include <chcore/syscall.h>

static long copy_file(struct volume *volume, const struct bootfs_entry *entry)
{
    long inode =
        volume_open(volume, DISK_ROOT, entry->path, VOLUME_WRITE | VOLUME_CREATE, entry->mode);
    long result = 0;

    if (inode < 0)
        return inode;
    for (uint64_t at = 0; at < entry->size && result >= 0;)
        result =
            volume_write(volume, inode, (const char *)entry->bytes + at, entry->size - at, &at);
    volume_close(volume, inode);
    if (result < 0)
        volume_remove(volume, DISK_ROOT, entry->path, false);
    return result;
}

static void copy(void *volume, const struct bootfs_entry *entry)
{
    char line[256];
    long result = S_ISDIR(entry->mode)
                      ? volume_make_directory(volume, DISK_ROOT, entry->path, entry->mode)
                      : copy_file(volume, entry);

    if (result < 0)
        usys_log(line, snprintf(line, sizeof(line), "cannot copy %.120s from the boot image: %.60s",
                                entry->path + 1, strerror((int)-result)));
}

void seed_volume(struct volume *volume, const char *mount_point)
{
    bootfs_walk(mount_point, copy, volume);
    volume_sync(volume);
}
