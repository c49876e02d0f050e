/*
 * The interface of a network device's driver. A frame is an IPv4 packet, or with NETDEV_ETHERNET an
 * Ethernet frame without its check sequence.
 *
 * A driver never calls the stack, which is already in the thread's chain of calls: the stack pulls.
 * One `exchange` hands over a batch of frames to send and brings back the batch that has arrived.
 * `wait` returns when an exchange would bring something back; one thread at a time may be in it.
 * A device on which frames arrive only in answer to an exchange gives ENOTSUP.
 */
#pragma once

#include <chcore/interface.h>

#define NETDEV_MTU_MIN 576
#define NETDEV_MTU_MAX 65535
#define NETDEV_ETHERNET_HEADER 14 /* which the MTU does not count */
#define NETDEV_ADDRESS_BYTES 6

enum {
    /* Frames stay in this machine and are never damaged or delayed, so they need no checksums. */
    NETDEV_LOCAL = 1 << 0,
    NETDEV_ETHERNET = 1 << 1,
};

struct netdev_description {
    uint32_t mtu;
    uint32_t features;
    uint8_t address[NETDEV_ADDRESS_BYTES]; /* with NETDEV_ETHERNET */
};

#define NETDEV_CALLS(CALL)                                             \
    CALL(netdev, describe, struct ipc_none, struct netdev_description) \
    CALL(netdev, exchange, struct ipc_none, struct ipc_none)           \
    CALL(netdev, wait, struct ipc_none, struct ipc_none)
IPC_INTERFACE(netdev, NETDEV_CALLS)

/* A batch is a payload of these, each padded to netdev_frame_space. */
struct netdev_frame {
    uint32_t length;
    unsigned char bytes[];
};

static inline size_t netdev_frame_space(size_t length)
{
    const size_t alignment = _Alignof(struct netdev_frame);
    return (sizeof(struct netdev_frame) + length + alignment - 1) & ~(alignment - 1);
}

/*
 * The length of the frame at `offset` in a batch of `size` bytes, or 0 if it is malformed. It is
 * read once, since the other side can still write the batch: use this and never `length` itself.
 */
static inline size_t netdev_frame_length(const void *batch, size_t size, size_t offset, size_t mtu)
{
    if (size - offset < sizeof(struct netdev_frame))
        return 0;
    const volatile struct netdev_frame *frame = (const void *)((const char *)batch + offset);
    size_t length = frame->length;
    return length <= mtu && netdev_frame_space(length) <= size - offset ? length : 0;
}
