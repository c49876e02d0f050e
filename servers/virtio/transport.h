/*
 * A virtio 1.x device on PCI. A driver calls virtio_open, virtio_add_queue for each queue,
 * virtio_start and virtio_serve. Those end the process with a message if they fail.
 */
#pragma once

#include <chcore/device.h>
#include <chcore/ipc.h>

#include "queue.h"

struct virtio_needs {
    const char *name; /* of the server */
    size_t dma_bytes;
    size_t config_bytes; /* of the device's own configuration */
    uint64_t required_features;
    uint64_t optional_features;
};

struct virtio {
    const char *name;
    struct device_claim claim;
    uint64_t features; /* as agreed */
    volatile struct virtio_pci_common_cfg *common;
    volatile uint8_t *config;
    volatile uint8_t *doorbells;
    uint32_t doorbells_bytes;
    uint32_t doorbell_stride;
};

/* Claims and resets the device, agrees on features, and gives the zeroed DMA memory. */
void *virtio_open(struct virtio *device, const struct virtio_needs *needs);

/* Sets up the queue `number` in `rings`, with as many entries as both sides can have. */
void virtio_add_queue(struct virtio *device, struct queue *queue, uint16_t number,
                      struct virtq_rings *rings, uint16_t least_size);

/* Lets the device run. Nothing may be submitted before this. */
void virtio_start(struct virtio *device);

/* Becomes the server, for `client` only, and ends the calling thread. */
_Noreturn void virtio_serve(struct virtio *device, ipc_handler *handler, const char *client);

/*
 * Waits for the device's one interrupt, which may be spurious. Gives 0, or ECANCELED as any wait.
 * If the device says that it needs a reset, the driver ends, so that the next one resets it.
 */
long virtio_wait(struct virtio *device);

/* A short wait that is never cancelled. */
void virtio_pause(void);

/* Where the device sees `pointer`, which is in the DMA memory. */
static inline uint64_t virtio_physical(const struct virtio *device, const volatile void *pointer)
{
    return device->claim.dma_physical + ((uintptr_t)pointer - (uintptr_t)device->claim.dma);
}
