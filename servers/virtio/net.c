/*
 * virtio-net behind <chcore/proto/netdev.h>. Every descriptor has a buffer of its own that holds a
 * whole frame. Interrupts are asked for only while the stack waits for an arrival.
 */
#include <string.h>

#include <chcore/lock.h>
#include <chcore/proto/netdev.h>

#include "transport.h"

#define VIRTIO_NET_F_MAC (1ul << 5)
#define RECEIVE_QUEUE 0
#define TRANSMIT_QUEUE 1

#define MTU 1500
#define FRAME_BYTES (NETDEV_ETHERNET_HEADER + MTU)
#define FULL_QUEUE_PAUSES 1000

struct buffer {
    uint8_t header[12]; /* struct virtio_net_hdr: all zero, since nothing is offloaded */
    uint8_t frame[FRAME_BYTES];
} __attribute__((aligned(64)));

static struct {
    struct buffer received[QUEUE_MAX_SIZE];
    struct buffer sent[QUEUE_MAX_SIZE];
    struct virtq_rings receive_rings;
    struct virtq_rings transmit_rings;
} * dma;

static struct virtio device;
static struct queue receive_queue;
static struct queue transmit_queue;
static struct lock lock;

static uint16_t idle[QUEUE_MAX_SIZE]; /* transmit descriptors that the device does not hold */
static unsigned idle_count;

IPC_SERVER(netdev, NETDEV_CALLS)

/* A burst can outrun the device. A short wait is far cheaper than TCP's recovery from a loss. */
static bool find_idle_descriptor(void)
{
    struct virtq_used_elem used;

    for (unsigned pauses = 0; !idle_count && pauses < FULL_QUEUE_PAUSES; pauses++) {
        while (idle_count < transmit_queue.size && queue_take(&transmit_queue, &used))
            idle[idle_count++] = (uint16_t)used.id;
        if (!idle_count) {
            queue_submit(&transmit_queue);
            virtio_pause();
        }
    }
    return idle_count != 0;
}

/* If the device stays full, the rest of the batch is dropped. */
static long transmit(const char *batch, size_t size)
{
    for (size_t offset = 0; offset < size && find_idle_descriptor();) {
        size_t length = netdev_frame_length(batch, size, offset, FRAME_BYTES);
        if (length < NETDEV_ETHERNET_HEADER)
            return -EINVAL;
        unsigned index = idle[--idle_count];
        struct buffer *buffer = &dma->sent[index];
        memcpy(buffer->frame, ((const struct netdev_frame *)(batch + offset))->bytes, length);
        queue_describe(&transmit_queue, index, virtio_physical(&device, buffer),
                       (uint32_t)(sizeof(buffer->header) + length), 0);
        queue_offer(&transmit_queue, index);
        offset += netdev_frame_space(length);
    }
    return 0;
}

static size_t receive(char *batch, size_t capacity)
{
    struct virtq_used_elem used;
    size_t size = 0;

    while (capacity - size >= netdev_frame_space(FRAME_BYTES) &&
           queue_take(&receive_queue, &used)) {
        const struct buffer *buffer = &dma->received[used.id];
        size_t length = used.length - sizeof(buffer->header);
        if (length >= NETDEV_ETHERNET_HEADER && length <= FRAME_BYTES) {
            struct netdev_frame *frame = (void *)(batch + size);
            frame->length = (uint32_t)length;
            memcpy(frame->bytes, buffer->frame, length);
            size += netdev_frame_space(length);
        }
        queue_offer(&receive_queue, used.id);
    }
    return size;
}

long netdev_serve_describe(struct ipc_request *call __unused,
                           const struct ipc_none *request __unused,
                           struct netdev_description *reply)
{
    *reply = (struct netdev_description){.mtu = MTU, .features = NETDEV_ETHERNET};
    for (size_t i = 0; i < sizeof(reply->address); i++)
        reply->address[i] = device.config[i];
    return 0;
}

long netdev_serve_exchange(struct ipc_request *call, const struct ipc_none *request __unused,
                           struct ipc_none *reply __unused)
{
    lock_acquire(&lock);
    long result = transmit(call->payload, call->in_length);
    queue_submit(&transmit_queue);
    if (result == 0)
        call->out_length = receive(call->payload, call->out_capacity);
    queue_submit(&receive_queue);
    lock_release(&lock);
    return result;
}

long netdev_serve_wait(struct ipc_request *call __unused, const struct ipc_none *request __unused,
                       struct ipc_none *reply __unused)
{
    long result = 0;

    queue_want_interrupts(&receive_queue, true);
    while (result == 0 && !queue_has_used(&receive_queue))
        result = virtio_wait(&device);
    if (result == 0) /* if cancelled, the next stack may be waiting already */
        queue_want_interrupts(&receive_queue, false);
    return result;
}

int main(void)
{
    const struct virtio_needs needs = {.name = "virtio-net",
                                       .dma_bytes = sizeof(*dma),
                                       .config_bytes = NETDEV_ADDRESS_BYTES,
                                       .required_features = VIRTIO_NET_F_MAC};

    dma = virtio_open(&device, &needs);
    virtio_add_queue(&device, &receive_queue, RECEIVE_QUEUE, &dma->receive_rings, 1);
    virtio_add_queue(&device, &transmit_queue, TRANSMIT_QUEUE, &dma->transmit_rings, 1);
    queue_want_interrupts(&transmit_queue, false);
    for (; idle_count < transmit_queue.size; idle_count++)
        idle[idle_count] = (uint16_t)idle_count;
    for (unsigned i = 0; i < receive_queue.size; i++) {
        queue_describe(&receive_queue, i, virtio_physical(&device, &dma->received[i]),
                       sizeof(struct buffer), VIRTQ_DESC_F_WRITE);
        queue_offer(&receive_queue, i);
    }
    virtio_start(&device);
    queue_submit(&receive_queue);
    virtio_serve(&device, netdev_dispatch, "tcpip");
}
