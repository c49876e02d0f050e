/*
 * What the core needs of a disk. Blocks pass through a window that the device provides, so that
 * in the server they are copied straight to and from a call's buffer. The promises about order
 * and durability are those of <chcore/proto/block.h>.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define DEVICE_LIST_MAX 30
#define DEVICE_FLUSH_BEFORE 1u
#define DEVICE_FLUSH_AFTER 2u

struct device {
    uint64_t blocks;
    bool read_only;
    /* Room for DEVICE_LIST_MAX blocks, aligned to 8 bytes, for the calling thread. */
    void *(*window)(struct device *device);
    /* These give 0 or a negated errno. A write's `count` may be 0. */
    int (*read)(struct device *device, const uint32_t *blocks, uint32_t count);
    int (*write)(struct device *device, const uint32_t *blocks, uint32_t count, uint32_t flags);
};
