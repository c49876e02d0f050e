#include "image.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static _Alignas(uint64_t) unsigned char blocks_in_transit[DEVICE_LIST_MAX][DISK_BLOCK];

void die(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    exit(1);
}

long image_must(const struct image *image, long result, const char *path)
{
    if (result == -ENOSPC)
        die("%s does not fit; give a larger --size", path);
    if (result < 0)
        die("%s: %s", path,
            result == -EIO ? volume_failure(image->volume) : strerror((int)-result));
    return result;
}

long host_must(long result, const char *path)
{
    if (result < 0)
        die("%s: %s", path, strerror(errno));
    return result;
}

char *join(const char *directory, const char *name)
{
    char *path = NULL;

    if (asprintf(&path, "%s/%s", directory, name) < 0)
        die("out of memory");
    return path;
}

int64_t host_clock(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

static void *window(struct device *device)
{
    (void)device;
    return blocks_in_transit;
}

static int read_blocks(struct device *device, const uint32_t *blocks, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ssize_t size = pread(((struct image *)device)->fd, blocks_in_transit[i], DISK_BLOCK,
                             (off_t)blocks[i] * DISK_BLOCK);
        if (size != DISK_BLOCK)
            return size < 0 ? -errno : -EIO;
    }
    return 0;
}

/* Only a new image is written, and main syncs it once, before it gets its name. */
static int write_blocks(struct device *device, const struct device_write *list)
{
    for (uint32_t i = 0; i < list->count; i++) {
        ssize_t size = pwrite(((struct image *)device)->fd, blocks_in_transit[i], DISK_BLOCK,
                              (off_t)list->blocks[i] * DISK_BLOCK);
        if (size != DISK_BLOCK)
            return size < 0 ? -errno : -ENOSPC;
    }
    return 0;
}

void image_open(struct image *image, const char *path, bool read_only)
{
    *image = (struct image){.fd = host_must(open(path, read_only ? O_RDONLY : O_RDWR), path)};
    host_must(fstat(image->fd, &image->status), path);
    image->device = (struct device){
        .blocks = host_must(lseek(image->fd, 0, SEEK_END), path) / DISK_BLOCK,
        .read_only = read_only,
        .window = window,
        .read = read_blocks,
        .write = write_blocks,
    };
}

void image_mount(struct image *image)
{
    char reason[VOLUME_REASON_BYTES];

    image->volume = volume_mount(&image->device, host_clock, reason);
    if (!image->volume)
        die("%s", reason);
}
