/*
 * What the core needs of a disk. Blocks pass through a window that the device provides, so that
 * in the server they are copied straight to and from a call's buffer. The promises about order
 * and durability are those of <chcore/proto/block.h>.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define DEVICE_LIST_MAX 30
#define DEVICE_SECTOR 512
#define DEVICE_FLUSH_BEFORE 1u
#define DEVICE_FLUSH_AFTER 2u

/* Sectors at each end of a block that a write leaves as they are. */
struct device_trim {
    uint8_t front;
    uint8_t back;
};

struct device_write {
    uint32_t count; /* may be 0 */
    uint32_t flags;
    uint32_t blocks[DEVICE_LIST_MAX];
    struct device_trim trims[DEVICE_LIST_MAX]; /* all 0 unless the device `writes_sectors` */
};

struct device {
    uint64_t blocks;
    bool read_only;
    bool writes_sectors;
    /* Room for DEVICE_LIST_MAX blocks, aligned to 8 bytes, for the calling thread. */
    void *(*window)(struct device *device);
    /* These give 0 or a negated errno. */
    int (*read)(struct device *device, const uint32_t *blocks, uint32_t count);
    int (*write)(struct device *device, const struct device_write *list);
};
