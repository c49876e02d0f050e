#include "disk.h"

#include <string.h>

#include <chcore/service.h>

#include "core/format.h"

_Static_assert(DEVICE_LIST_MAX == BLOCK_LIST_MAX && DISK_BLOCK == BLOCK_BYTES &&
                   DEVICE_FLUSH_BEFORE == BLOCK_FLUSH_BEFORE &&
                   DEVICE_FLUSH_AFTER == BLOCK_FLUSH_AFTER && DEVICE_SECTOR == BLOCK_SECTOR_BYTES &&
                   sizeof(struct device_write) == sizeof(struct block_list) &&
                   offsetof(struct device_write, trims) == offsetof(struct block_list, trims),
               "the core's device is the block interface");

static void *window(struct device *device)
{
    return ipc_payload_area(&((struct disk *)device)->connection);
}

static int outcome(struct disk *disk, long result)
{
    disk->has_failed |= result < 0;
    disk->has_died |= result == -EOWNERDEAD;
    return result >= 0 ? 0 : result < -__ELASTERROR ? -EIO : (int)result;
}

static int read_blocks(struct device *device, const uint32_t *blocks, uint32_t count)
{
    struct disk *disk = (struct disk *)device;
    struct block_list list = {.count = count};
    struct ipc_payload payload = {.out = window(device),
                                  .out_capacity = (size_t)count * BLOCK_BYTES};

    memcpy(list.blocks, blocks, count * sizeof(*blocks));
    long result = block_call_read(&disk->connection, &list, NULL, &payload);
    if (result >= 0 && payload.out_length != payload.out_capacity)
        result = -EPROTO;
    return outcome(disk, result);
}

static int write_blocks(struct device *device, const struct device_write *list)
{
    struct disk *disk = (struct disk *)device;
    struct ipc_payload payload = {.in = window(device),
                                  .in_length = (size_t)list->count * BLOCK_BYTES};

    return outcome(
        disk, block_call_write(&disk->connection, (const struct block_list *)list, NULL, &payload));
}

long disk_connect(struct disk *disk, const char *service)
{
    struct block_info info = {0};
    long result = service_connect(&disk->connection, service, 0);

    if (result < 0)
        return result;
    result = block_call_info(&disk->connection, NULL, &info, NULL);
    if (result < 0) {
        disk_disconnect(disk);
        return result;
    }
    disk->has_failed = disk->has_died = false;
    disk->device = (struct device){
        .blocks = info.blocks,
        .read_only = info.flags & BLOCK_READ_ONLY,
        .writes_sectors = info.flags & BLOCK_WRITES_SECTORS,
        .window = window,
        .read = read_blocks,
        .write = write_blocks,
    };
    return 0;
}

void disk_disconnect(struct disk *disk)
{
    ipc_close_connection(&disk->connection);
}

bool disk_is_blank(struct disk *disk)
{
    const unsigned char *bytes = window(&disk->device);

    return read_blocks(&disk->device, (const uint32_t[]){0}, 1) == 0 && bytes[0] == 0 &&
           memcmp(bytes, bytes + 1, BLOCK_BYTES - 1) == 0;
}
