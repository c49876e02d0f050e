/*
 * virtio-blk behind <chcore/proto/block.h>. A list becomes one request for each run of consecutive
 * blocks. All go to the device together, and the caller's thread waits for the interrupt.
 */
#include <string.h>

#include <chcore/lock.h>
#include <chcore/proto/block.h>

#include "transport.h"

#define VIRTIO_BLK_F_RO (1ul << 5)
#define VIRTIO_BLK_F_FLUSH (1ul << 9)
#define VIRTIO_BLK_T_IN 0
#define VIRTIO_BLK_T_OUT 1
#define VIRTIO_BLK_T_FLUSH 4
#define VIRTIO_BLK_S_OK 0
#define STATUS_UNANSWERED 0xff

#define SECTORS_PER_BLOCK (BLOCK_BYTES / 512)
#define DESCRIPTORS_PER_REQUEST 3

struct request {
    struct {
        uint32_t type;
        uint32_t reserved;
        uint64_t sector;
    } header;
    uint8_t status;
};

static struct {
    uint8_t blocks[BLOCK_LIST_MAX][BLOCK_BYTES];
    struct virtq_rings rings;
    struct request requests[BLOCK_LIST_MAX];
} * dma;

static struct virtio device;
static struct queue queue;
static struct block_info info;
static struct lock lock;
static unsigned request_count; /* offered and not yet waited for */

IPC_SERVER(block, BLOCK_CALLS)

static void offer(uint32_t type, uint64_t block, const void *bytes, uint32_t size)
{
    struct request *request = &dma->requests[request_count];
    unsigned head = request_count++ * DESCRIPTORS_PER_REQUEST;
    unsigned next = head;

    *request = (struct request){{type, 0, block * SECTORS_PER_BLOCK}, STATUS_UNANSWERED};
    queue_describe(&queue, next++, virtio_physical(&device, &request->header),
                   sizeof(request->header), VIRTQ_DESC_F_NEXT);
    if (size)
        queue_describe(&queue, next++, virtio_physical(&device, bytes), size,
                       VIRTQ_DESC_F_NEXT | (type == VIRTIO_BLK_T_IN ? VIRTQ_DESC_F_WRITE : 0));
    queue_describe(&queue, next, virtio_physical(&device, &request->status), 1, VIRTQ_DESC_F_WRITE);
    queue_offer(&queue, head);
}

/* The buffers are the device's until it answers, so a cancelled wait goes on by polling. */
static long complete(void)
{
    struct virtq_used_elem used;
    long result = 0;

    queue_submit(&queue);
    for (unsigned answered = 0; answered < request_count;) {
        if (queue_take(&queue, &used))
            answered++;
        else if (virtio_wait(&device) < 0)
            virtio_pause();
    }
    while (request_count)
        if (dma->requests[--request_count].status != VIRTIO_BLK_S_OK)
            result = -EIO;
    return result;
}

static long transfer(uint32_t type, const struct block_list *list)
{
    for (uint32_t first = 0, end = 0; first < list->count; first = end) {
        while (++end < list->count && list->blocks[end] == (uint64_t)list->blocks[end - 1] + 1)
            continue;
        offer(type, list->blocks[first], dma->blocks[first], (end - first) * BLOCK_BYTES);
    }
    return complete();
}

/* A flush covers the writes that have been answered. A device without it writes through. */
static long flush(void)
{
    if (device.features & VIRTIO_BLK_F_FLUSH)
        offer(VIRTIO_BLK_T_FLUSH, 0, NULL, 0);
    return complete();
}

long block_serve_info(struct ipc_request *call __unused, const struct ipc_none *request __unused,
                      struct block_info *reply)
{
    *reply = info;
    return 0;
}

long block_serve_read(struct ipc_request *call, const struct block_list *list,
                      struct ipc_none *reply __unused)
{
    if (!block_list_valid(list, call->out_capacity, info.blocks))
        return -EINVAL;
    lock_acquire(&lock);
    long result = transfer(VIRTIO_BLK_T_IN, list);
    if (result == 0) {
        call->out_length = call->out_capacity;
        memcpy(call->payload, dma->blocks, call->out_length);
    }
    lock_release(&lock);
    return result;
}

long block_serve_write(struct ipc_request *call, const struct block_list *list,
                       struct ipc_none *reply __unused)
{
    if (!block_list_valid(list, call->in_length, info.blocks))
        return -EINVAL;
    if (info.flags & BLOCK_READ_ONLY)
        return -EROFS;
    lock_acquire(&lock);
    long result = list->flags & BLOCK_FLUSH_BEFORE ? flush() : 0;
    if (result == 0) {
        memcpy(dma->blocks, call->payload, call->in_length);
        result = transfer(VIRTIO_BLK_T_OUT, list);
    }
    if (result == 0 && list->flags & BLOCK_FLUSH_AFTER)
        result = flush();
    lock_release(&lock);
    return result;
}

int main(void)
{
    const struct virtio_needs needs = {.name = "virtio-blk",
                                       .dma_bytes = sizeof(*dma),
                                       .config_bytes = sizeof(uint64_t),
                                       .optional_features = VIRTIO_BLK_F_RO | VIRTIO_BLK_F_FLUSH};

    dma = virtio_open(&device, &needs);
    const volatile uint32_t *sectors = (const volatile uint32_t *)device.config;
    info.blocks = (sectors[0] | (uint64_t)sectors[1] << 32) / SECTORS_PER_BLOCK;
    info.flags = device.features & VIRTIO_BLK_F_RO ? BLOCK_READ_ONLY : 0;
    virtio_add_queue(&device, &queue, 0, &dma->rings, BLOCK_LIST_MAX * DESCRIPTORS_PER_REQUEST);
    virtio_start(&device);
    virtio_serve(&device, block_dispatch, "fs");
}
