#include "batch.h"

const unsigned char *batch_read(struct volume *volume, const uint32_t *blocks, uint32_t count)
{
    int error = volume->device->read(volume->device, blocks, count);

    if (error < 0)
        volume_fail(volume, "cannot read block %u: %s", (unsigned)blocks[0], strerror(-error));
    return volume->device->window(volume->device);
}

static void send(struct volume *volume, uint32_t flags)
{
    struct batch *batch = &volume->batch;
    int error =
        volume->device->write(volume->device, batch->blocks, batch->count, batch->flags | flags);

    if (error < 0)
        volume_fail(volume, "cannot write to the disk: %s", strerror(-error));
    batch->count = 0;
    batch->flags = 0;
    batch->unflushed = !(flags & DEVICE_FLUSH_AFTER);
}

unsigned char *batch_add(struct volume *volume, uint32_t block)
{
    struct batch *batch = &volume->batch;

    if (batch->count == DEVICE_LIST_MAX)
        send(volume, 0);
    if (batch->count == 0)
        batch->window = volume->device->window(volume->device);
    batch->blocks[batch->count] = block;
    return batch->window + (size_t)batch->count++ * DISK_BLOCK;
}

void batch_send(struct volume *volume)
{
    if (volume->batch.count)
        send(volume, 0);
}

void batch_barrier(struct volume *volume)
{
    batch_send(volume);
    if (volume->batch.unflushed)
        volume->batch.flags = DEVICE_FLUSH_BEFORE;
}

void batch_flush(struct volume *volume)
{
    if (volume->batch.count || volume->batch.unflushed)
        send(volume, DEVICE_FLUSH_AFTER);
}
