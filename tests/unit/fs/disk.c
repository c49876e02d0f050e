#include "disk.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define JUNK 0xa5

char refusal[VOLUME_REASON_BYTES];
static _Alignas(uint64_t) unsigned char in_transit[DEVICE_LIST_MAX][DISK_BLOCK];
static uint64_t random_state;

void random_seed(uint64_t seed)
{
    random_state = seed;
}

uint32_t random_below(uint32_t bound)
{
    random_state = random_state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)((random_state >> 32) * bound >> 32);
}

static int64_t ticking_clock(void)
{
    static int64_t now;

    return ++now;
}

static void copy_block(const struct disk *disk, uint32_t block, unsigned char *bytes)
{
    while (disk && !disk->blocks[block])
        disk = disk->below;
    if (disk)
        memcpy(bytes, disk->blocks[block], DISK_BLOCK);
    else
        memset(bytes, JUNK, DISK_BLOCK);
}

void *disk_block(struct disk *disk, uint32_t block)
{
    if (!disk->blocks[block]) {
        unsigned char *bytes = malloc(DISK_BLOCK);
        copy_block(disk, block, bytes);
        disk->blocks[block] = bytes;
    }
    return disk->blocks[block];
}

static void *window(struct device *device)
{
    (void)device;
    return in_transit;
}

static bool answers(struct disk *disk)
{
    return disk->calls_left && disk->calls_left--;
}

static int read_blocks(struct device *device, const uint32_t *blocks, uint32_t count)
{
    struct disk *disk = (struct disk *)device;

    if (!answers(disk))
        return -EIO;
    for (uint32_t i = 0; i < count; i++)
        copy_block(disk, blocks[i], in_transit[i]);
    disk->reads += count;
    return 0;
}

static void record(struct disk *disk, uint32_t block, const void *bytes)
{
    if (!disk->is_recording)
        return;
    if (disk->event_count % 1024 == 0)
        disk->events = reallocarray(disk->events, disk->event_count + 1024, sizeof(*disk->events));
    disk->events[disk->event_count++] = (struct event){
        block, disk->step, bytes ? memcpy(malloc(DISK_BLOCK), bytes, DISK_BLOCK) : 0};
}

static int write_blocks(struct device *device, const struct device_write *list)
{
    struct disk *disk = (struct disk *)device;

    if (!answers(disk))
        return -EIO;
    if (list->flags & DEVICE_FLUSH_BEFORE)
        record(disk, FLUSH, NULL);
    for (uint32_t i = 0; i < list->count; i++) {
        struct device_trim trim = device->writes_sectors ? list->trims[i] : (struct device_trim){0};
        size_t start = (size_t)trim.front * DEVICE_SECTOR;
        size_t size = DISK_BLOCK - start - (size_t)trim.back * DEVICE_SECTOR;
        unsigned char *bytes = disk_block(disk, list->blocks[i]);

        memcpy(bytes + start, in_transit[i] + start, size);
        record(disk, list->blocks[i], bytes);
        disk->sectors += size / DEVICE_SECTOR;
    }
    if (list->flags & DEVICE_FLUSH_AFTER)
        record(disk, FLUSH, NULL);
    disk->writes += list->count;
    return 0;
}

struct disk *disk_new(uint32_t blocks)
{
    struct disk *disk = malloc(sizeof(*disk));

    *disk = (struct disk){
        .device = {.blocks = blocks, .window = window, .read = read_blocks, .write = write_blocks},
        .blocks = calloc(blocks, sizeof(unsigned char *)),
        .calls_left = UINT64_MAX,
    };
    return disk;
}

struct disk *disk_formatted(uint32_t blocks)
{
    struct disk *disk = disk_new(blocks);

    if (volume_format(&disk->device, 0x0123456789abcdef, 0) < 0)
        abort();
    return disk;
}

struct disk *disk_over(const struct disk *below)
{
    struct disk *disk = disk_new(below->device.blocks);

    disk->below = below;
    disk->device.writes_sectors = below->device.writes_sectors;
    return disk;
}

void disk_free(struct disk *disk)
{
    for (uint32_t i = 0; i < disk->device.blocks; i++)
        free(disk->blocks[i]);
    for (size_t i = 0; i < disk->event_count; i++)
        free(disk->events[i].bytes);
    free(disk->events);
    free(disk->blocks);
    free(disk);
}

struct volume *disk_mount(struct disk *disk)
{
    return volume_mount(&disk->device, ticking_clock, refusal);
}

long put_file(struct volume *volume, const char *path, const void *bytes, size_t size)
{
    long inode =
        volume_open(volume, DISK_ROOT, path, VOLUME_WRITE | VOLUME_CREATE | VOLUME_TRUNCATE, 0644);
    long result = inode;

    for (uint64_t at = 0; at < size && result >= 0;)
        result = volume_write(volume, inode, (const char *)bytes + at, size - at, &at);
    if (inode > 0)
        volume_close(volume, inode);
    return result;
}

bool file_holds(struct volume *volume, const char *path, const void *bytes, size_t size)
{
    static unsigned char piece[VOLUME_IO_MAX];
    struct disk_inode status;
    long inode = volume_lookup(volume, DISK_ROOT, path, &status);

    if (inode < 0 || status.size != size)
        return false;
    for (size_t at = 0; at < size;) {
        long length = volume_read(volume, inode, piece, sizeof(piece), at);
        if (length <= 0 || memcmp(piece, (const char *)bytes + at, length) != 0)
            return false;
        at += length;
    }
    return true;
}
