/*
 * A block device, as `ramdisk` and `virtio-blk` serve it to `fs`. Every call is synchronous, and
 * the client makes one at a time.
 *
 *   info   the device's size and kind.
 *   read   the payload out is the listed blocks, in the list's order.
 *   write  the payload in is the listed blocks, in the list's order. With BLOCK_FLUSH_BEFORE all
 *          earlier writes are made durable first; with BLOCK_FLUSH_AFTER these and all earlier ones
 *          are durable on return. The list may be empty, so this is also the plain flush.
 *          A device with BLOCK_WRITES_SECTORS leaves out the sectors that `trims` names, whose
 *          place in the payload may hold anything. Any other device ignores `trims`.
 *
 * Between two flushes, writes may reach the medium in any order or not at all, and power may fail
 * with only some of a block's 512-byte sectors written. A read always sees the latest write.
 * Errors: EINVAL, a list that block_list_valid refuses; EROFS; EIO.
 */
#pragma once

#include <chcore/interface.h>

#define BLOCK_BYTES 4096
#define BLOCK_SECTOR_BYTES 512
#define BLOCK_LIST_MAX 30 /* what a payload holds */

_Static_assert(BLOCK_LIST_MAX <= IPC_PAYLOAD_BYTES / BLOCK_BYTES, "a list must fit a payload");

#define BLOCK_READ_ONLY 1u
#define BLOCK_WRITES_SECTORS 2u /* a part of a block costs it less than the whole */

struct block_info {
    uint64_t blocks; /* whole ones: a last part of a block is not counted */
    uint64_t flags;  /* of the two above */
};

#define BLOCK_FLUSH_BEFORE 1u
#define BLOCK_FLUSH_AFTER 2u

/* How many sectors to leave out at each end of a block. At least one must remain. */
struct block_trim {
    uint8_t front;
    uint8_t back;
};

/* Numbers are in any order, and often consecutive. No write names a block twice. */
struct block_list {
    uint32_t count;
    uint32_t flags; /* of a write */
    uint32_t blocks[BLOCK_LIST_MAX];
    struct block_trim trims[BLOCK_LIST_MAX]; /* of a write */
};

#define BLOCK_CALLS(CALL)                                 \
    CALL(block, info, struct ipc_none, struct block_info) \
    CALL(block, read, struct block_list, struct ipc_none) \
    CALL(block, write, struct block_list, struct ipc_none)
IPC_INTERFACE(block, BLOCK_CALLS)

/* For the server. `bytes` is in_length for a write and out_capacity for a read. */
static inline bool block_list_valid(const struct block_list *list, size_t bytes, uint64_t blocks)
{
    if (list->count > BLOCK_LIST_MAX || bytes != (size_t)list->count * BLOCK_BYTES)
        return false;
    for (uint32_t i = 0; i < list->count; i++) {
        if (list->blocks[i] >= blocks)
            return false;
    }
    return true;
}
