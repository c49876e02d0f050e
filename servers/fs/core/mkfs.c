/* A new file system. Neither the log nor the inode table needs clearing, so this is quick. */
#include "batch.h"

#define BLOCKS_PER_INODE 2
#define BLOCKS_PER_LOG_BLOCK 16
#define USUAL_LOG_BLOCKS 256
#define ROOT_PERMISSIONS 0755

static void *add_zeroed(struct volume *volume, uint32_t block)
{
    return memset(batch_add(volume, block), 0, DISK_BLOCK);
}

static void write_bitmap(struct volume *volume)
{
    for (uint32_t i = 0; i < disk_bitmap_blocks(volume->super.blocks); i++) {
        unsigned char *bits = add_zeroed(volume, volume->bitmap_at + i);
        uint32_t before = least(volume->data_at, (uint64_t)i * DISK_BITS_PER_BLOCK);
        uint32_t used = least(volume->data_at - before, DISK_BITS_PER_BLOCK);

        memset(bits, 0xff, used / 8);
        if (used % 8)
            bits[used / 8] = (1 << used % 8) - 1;
    }
}

static int write_all(struct volume *volume, int64_t now_ns)
{
    VOLUME_ENTER(volume);
    add_zeroed(volume, DISK_SUPER_AT);
    batch_barrier(volume);
    *(struct disk_log_head *)add_zeroed(volume, DISK_LOG_HEAD_AT) =
        disk_log_head(volume->super.id, 1);
    write_bitmap(volume);

    struct disk_inode *inodes = add_zeroed(volume, volume->inodes_at);
    inodes[0].size = 1;
    inodes[DISK_ROOT] = (struct disk_inode){
        .mode = DISK_DIRECTORY | ROOT_PERMISSIONS,
        .links = 1,
        .access_ns = now_ns,
        .modify_ns = now_ns,
        .change_ns = now_ns,
        .parent = DISK_ROOT,
    };
    batch_barrier(volume);
    *(struct disk_super *)add_zeroed(volume, DISK_SUPER_AT) = volume->super;
    batch_flush(volume);
    return 0;
}

int volume_format(struct device *device, uint64_t id, int64_t now_ns)
{
    if (device->blocks < DISK_LEAST_BLOCKS || device->blocks > DISK_MOST_BLOCKS)
        return -EINVAL;

    uint32_t blocks = (uint32_t)device->blocks;
    struct volume volume = {.device = device};
    struct disk_super *super = &volume.super;

    memcpy(super->magic, DISK_MAGIC, sizeof(super->magic));
    super->version = DISK_VERSION;
    super->block_bytes = DISK_BLOCK;
    super->id = id;
    super->blocks = blocks;
    super->log_blocks =
        disk_least_log_blocks(blocks) + least(USUAL_LOG_BLOCKS, blocks / BLOCKS_PER_LOG_BLOCK);
    super->inode_blocks = blocks / BLOCKS_PER_INODE / DISK_INODES_PER_BLOCK;
    super->checksum = disk_super_checksum(super);
    volume.bitmap_at = DISK_LOG_AT + super->log_blocks;
    volume.inodes_at = volume.bitmap_at + disk_bitmap_blocks(blocks);
    volume.data_at = volume.inodes_at + super->inode_blocks;
    return write_all(&volume, now_ns);
}
