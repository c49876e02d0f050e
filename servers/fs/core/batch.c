#include "batch.h"

const unsigned char *batch_read(struct volume *volume, const uint32_t *blocks, uint32_t count)
{
    int error = volume->device->read(volume->device, blocks, count);

    if (error < 0)
        volume_fail(volume, "cannot read block %u: %s", (unsigned)blocks[0], strerror(-error));
    return volume->device->window(volume->device);
}

OUT_OF_LINE static void send(struct volume *volume, uint32_t flags)
{
    struct batch *batch = &volume->batch;

    batch->list.flags |= flags;

    int error = volume->device->write(volume->device, &batch->list);
    if (error < 0)
        volume_fail(volume, "cannot write to the disk: %s", strerror(-error));
    batch->list.count = 0;
    batch->list.flags = 0;
    batch->unflushed = !(flags & DEVICE_FLUSH_AFTER);
}

unsigned char *batch_add(struct volume *volume, uint32_t block)
{
    struct batch *batch = &volume->batch;

    if (batch->list.count == DEVICE_LIST_MAX)
        send(volume, 0);
    if (batch->list.count == 0)
        batch->window = volume->device->window(volume->device);

    size_t index = batch->list.count++;
    batch->list.blocks[index] = block;
    batch->list.trims[index] = (struct device_trim){0};
    return batch->window + index * DISK_BLOCK;
}

void batch_shorten(struct volume *volume, uint32_t *end)
{
    struct device_write *list = &volume->batch.list;
    uint32_t back = volume->device->writes_sectors ? (DISK_BLOCK - *end) / DEVICE_SECTOR : 0;

    list->trims[list->count - 1].back = (uint8_t)back;
    *end = DISK_BLOCK - back * DEVICE_SECTOR;
}

unsigned char *batch_add_part(struct volume *volume, uint32_t block, uint32_t *start, uint32_t *end)
{
    struct device_write *list = &volume->batch.list;
    unsigned char *place = batch_add(volume, block);
    uint32_t front = volume->device->writes_sectors ? *start / DEVICE_SECTOR : 0;

    list->trims[list->count - 1].front = (uint8_t)front;
    *start = front * DEVICE_SECTOR;
    batch_shorten(volume, end);
    return place;
}

void batch_send(struct volume *volume)
{
    if (volume->batch.list.count)
        send(volume, 0);
}

void batch_barrier(struct volume *volume)
{
    batch_send(volume);
    if (volume->batch.unflushed)
        volume->batch.list.flags = DEVICE_FLUSH_BEFORE;
}

void batch_flush(struct volume *volume)
{
    if (volume->batch.list.count || volume->batch.unflushed)
        send(volume, DEVICE_FLUSH_AFTER);
}
