/* From an image into an empty directory of the host. The check has vouched for every name. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "image.h"

#define AFTER_DOTS 2

struct found {
    uint32_t inode; /* 0 at the directory's end */
    uint64_t next;
    char name[DISK_NAME_MAX + 1];
};

static char **first_names; /* by inode, of the files that have several */
static mode_t allowed;     /* the permissions that a copy may have */

static void copy_bytes(struct image *image, uint32_t inode, uint64_t size, const char *target)
{
    unsigned char bytes[DISK_BLOCK];
    int fd = host_must(open(target, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR), target);

    for (uint64_t at = 0;;) {
        at = image_must(image, volume_next_data(image->volume, inode, at), target);
        if (at >= size)
            break;

        long length =
            image_must(image, volume_read(image->volume, inode, bytes, sizeof(bytes), at), target);
        at += host_must(pwrite(fd, bytes, length, (off_t)at), target);
    }
    host_must(ftruncate(fd, (off_t)size), target);
    host_must(close(fd), target);
}

static struct timespec to_timespec(int64_t ns)
{
    int64_t rest = ns % NS_PER_SECOND;

    return (struct timespec){ns / NS_PER_SECOND - (rest < 0),
                             rest < 0 ? rest + NS_PER_SECOND : rest};
}

static void copy_entries(struct image *image, uint32_t inode, const char *target);

static void copy_entry(struct image *image, uint32_t inode, const char *target)
{
    struct disk_inode status;

    image_must(image, volume_status(image->volume, inode, &status), target);
    if (status.links > 1 && first_names[inode]) {
        host_must(link(first_names[inode], target), target);
        return;
    }
    if (status.links > 1)
        first_names[inode] = strdup(target);
    if ((status.mode & DISK_TYPE_MASK) == DISK_DIRECTORY) {
        host_must(mkdir(target, S_IRWXU), target);
        copy_entries(image, inode, target);
        status.mode |= S_IRWXU; /* a later link may lead into it */
    } else {
        copy_bytes(image, inode, status.size, target);
    }

    struct timespec times[] = {to_timespec(status.access_ns), to_timespec(status.modify_ns)};
    host_must(chmod(target, status.mode & allowed), target);
    host_must(utimensat(AT_FDCWD, target, times, 0), target);
}

static bool take_one(void *context, const struct volume_entry *entry)
{
    struct found *found = context;

    *found = (struct found){.inode = entry->inode, .next = entry->next};
    memcpy(found->name, entry->name, entry->length);
    return false;
}

static void copy_entries(struct image *image, uint32_t inode, const char *target)
{
    for (struct found found = {.next = AFTER_DOTS};;) {
        found.inode = 0;
        image_must(image, volume_list(image->volume, inode, found.next, take_one, &found), target);
        if (!found.inode)
            return;

        char *path = join(target, found.name);
        copy_entry(image, found.inode, path);
        free(path);
    }
}

void copy_out(struct image *image, const char *directory)
{
    /* The guest has one user, so its permissions must not let the host's other users write. */
    mode_t mask = umask(0);

    umask(mask);
    allowed = ACCESSPERMS & ~mask & ~S_IWOTH;
    first_names = calloc(volume_usage(image->volume).inodes + DISK_ROOT, sizeof(char *));
    if (!first_names)
        die("out of memory");
    copy_entries(image, DISK_ROOT, directory);
}
