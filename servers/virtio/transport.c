/* Names and the order of the steps are those of the virtio specification's PCI transport. */
#include "transport.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <chcore/clock.h>
#include <chcore/service.h>

#define PCI_CAPABILITY_VENDOR 0x09
#define VIRTIO_PCI_CAP_COMMON_CFG 1
#define VIRTIO_PCI_CAP_NOTIFY_CFG 2
#define VIRTIO_PCI_CAP_DEVICE_CFG 4

#define STATUS_ACKNOWLEDGE 1
#define STATUS_DRIVER 2
#define STATUS_DRIVER_OK 4
#define STATUS_FEATURES_OK 8
#define STATUS_DEVICE_NEEDS_RESET 64

#define VIRTIO_F_VERSION_1 (1ul << 32)
#define VIRTIO_F_ACCESS_PLATFORM (1ul << 33) /* costs nothing, as no IOMMU is ever turned on */

#define MSIX_VECTOR 0
#define PAUSE_NS (100 * NS_PER_US)
#define RESET_PAUSES 50000

struct virtio_pci_cap {
    uint8_t vendor;
    uint8_t next;
    uint8_t cap_length;
    uint8_t type;
    uint8_t bar;
    uint8_t padding[3];
    uint32_t offset;
    uint32_t length;
    uint32_t notify_off_multiplier; /* VIRTIO_PCI_CAP_NOTIFY_CFG only */
};

struct virtio_pci_common_cfg {
    uint32_t device_feature_select;
    uint32_t device_feature;
    uint32_t driver_feature_select;
    uint32_t driver_feature;
    uint16_t config_msix_vector;
    uint16_t num_queues;
    uint8_t device_status;
    uint8_t config_generation;
    uint16_t queue_select;
    uint16_t queue_size;
    uint16_t queue_msix_vector;
    uint16_t queue_enable;
    uint16_t queue_notify_off;
    uint32_t queue_desc[2];
    uint32_t queue_driver[2];
    uint32_t queue_device[2];
};

static _Noreturn void fail(const struct virtio *device, const char *what, const char *cause)
{
    fprintf(stderr, "%s: %s%s%s\n", device->name, what, cause ? ": " : "", cause ? cause : "");
    exit(1);
}

/* Maps the first structure of `type` that lies in a memory BAR. */
static volatile void *map_structure(const struct virtio *device, uint8_t type, size_t least_bytes,
                                    struct virtio_pci_cap *cap)
{
    const uint8_t *config = device->claim.config;

    for (unsigned at = 0; (at = pci_find_capability(config, PCI_CAPABILITY_VENDOR, at)) != 0;) {
        size_t room = PCI_CONFIG_BYTES - at;
        volatile void *bar;
        size_t size;

        *cap = (struct virtio_pci_cap){0};
        memcpy(cap, config + at, room < sizeof(*cap) ? room : sizeof(*cap));
        if (cap->type == type && cap->length >= least_bytes &&
            device_map_bar(cap->bar, &bar, &size) == 0 &&
            (uint64_t)cap->offset + cap->length <= size)
            return (volatile uint8_t *)bar + cap->offset;
    }
    fail(device, "the device does not have the registers of virtio 1.0", NULL);
}

static void map_registers(struct virtio *device, size_t config_bytes)
{
    struct virtio_pci_cap cap;

    device->common =
        map_structure(device, VIRTIO_PCI_CAP_COMMON_CFG, sizeof(*device->common), &cap);
    device->config = map_structure(device, VIRTIO_PCI_CAP_DEVICE_CFG, config_bytes, &cap);
    device->doorbells = map_structure(device, VIRTIO_PCI_CAP_NOTIFY_CFG, sizeof(uint16_t), &cap);
    device->doorbells_bytes = cap.length;
    device->doorbell_stride = cap.notify_off_multiplier;
}

static void reset(const struct virtio *device)
{
    device->common->device_status = 0;
    for (unsigned pauses = 0; device->common->device_status; pauses++) {
        if (pauses == RESET_PAUSES)
            fail(device, "the device does not reset", NULL);
        virtio_pause();
    }
}

static void agree_on_features(struct virtio *device, const struct virtio_needs *needs)
{
    volatile struct virtio_pci_common_cfg *common = device->common;
    uint64_t required = needs->required_features | VIRTIO_F_VERSION_1;
    uint64_t wanted = required | needs->optional_features | VIRTIO_F_ACCESS_PLATFORM;

    for (uint32_t half = 0; half < 2; half++) {
        common->device_feature_select = half;
        uint32_t agreed = common->device_feature & (uint32_t)(wanted >> 32 * half);
        common->driver_feature_select = half;
        common->driver_feature = agreed;
        device->features |= (uint64_t)agreed << 32 * half;
    }
    common->device_status |= STATUS_FEATURES_OK;
    if (required & ~device->features || !(common->device_status & STATUS_FEATURES_OK))
        fail(device, "the device lacks a feature that this driver needs", NULL);
}

void *virtio_open(struct virtio *device, const struct virtio_needs *needs)
{
    *device = (struct virtio){.name = needs->name};
    long error = device_claim(&device->claim, needs->dma_bytes);
    if (error == -ENODEV)
        fail(device, "no device: the machine has none, or another process drives it", NULL);
    if (error < 0)
        fail(device, "cannot claim the device", strerror((int)-error));

    map_registers(device, needs->config_bytes);
    reset(device);
    device->common->device_status = STATUS_ACKNOWLEDGE;
    device->common->device_status |= STATUS_DRIVER;
    agree_on_features(device, needs);
    device->common->config_msix_vector = MSIX_VECTOR;
    return memset(device->claim.dma, 0, needs->dma_bytes);
}

static void set_address(volatile uint32_t halves[2], uint64_t address)
{
    halves[0] = (uint32_t)address;
    halves[1] = (uint32_t)(address >> 32);
}

void virtio_add_queue(struct virtio *device, struct queue *queue, uint16_t number,
                      struct virtq_rings *rings, uint16_t least_size)
{
    volatile struct virtio_pci_common_cfg *common = device->common;
    uint16_t size = QUEUE_MAX_SIZE;

    common->queue_select = number;
    while (size > common->queue_size)
        size /= 2;
    uint64_t doorbell = (uint64_t)common->queue_notify_off * device->doorbell_stride;
    if (size < least_size || doorbell + sizeof(uint16_t) > device->doorbells_bytes)
        fail(device, "a queue of the device is missing or too short", NULL);
    common->queue_msix_vector = MSIX_VECTOR;
    if (common->queue_msix_vector != MSIX_VECTOR)
        fail(device, "the device refuses its MSI-X vector", NULL);

    common->queue_size = size;
    set_address(common->queue_desc, virtio_physical(device, rings->descriptors));
    set_address(common->queue_driver, virtio_physical(device, &rings->available));
    set_address(common->queue_device, virtio_physical(device, &rings->used));
    common->queue_enable = 1;
    *queue = (struct queue){.rings = rings,
                            .doorbell = (volatile uint16_t *)(device->doorbells + doorbell),
                            .number = number,
                            .size = size};
}

void virtio_start(struct virtio *device)
{
    __atomic_thread_fence(__ATOMIC_RELEASE);
    device->common->device_status |= STATUS_DRIVER_OK;
}

void virtio_serve(struct virtio *device, ipc_handler *handler, const char *client)
{
    long error = service_register(device->name, handler, 0, client);

    if (error >= 0)
        error = usys_thread_exit();
    fail(device, "cannot register", service_strerror(error));
}

long virtio_wait(struct virtio *device)
{
    if (device->common->device_status & STATUS_DEVICE_NEEDS_RESET)
        fail(device, "the device has failed", NULL);
    return usys_irq_wait(device->claim.irq, DEADLINE_NEVER);
}

void virtio_pause(void)
{
    const uint32_t never_woken = 0;

    usys_futex_wait(&never_woken, 0, deadline_after(PAUSE_NS), 0);
}
