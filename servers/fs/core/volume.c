/* A volume's life: mounting, syncing and failing. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "batch.h"
#include "cache.h"
#include "check.h"
#include "inode.h"
#include "space.h"

void volume_fail(struct volume *volume, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(volume->failure, sizeof(volume->failure), format, arguments);
    va_end(arguments);
    __builtin_longjmp(volume->escape, 1);
}

const char *volume_failure(const struct volume *volume)
{
    return volume->failure[0] ? volume->failure : NULL;
}

static void read_superblock(struct volume *volume)
{
    struct disk_super *super = &volume->super;

    if (volume->device->blocks)
        memcpy(super, batch_read(volume, (const uint32_t[]){DISK_SUPER_AT}, 1), sizeof(*super));
    if (memcmp(super->magic, DISK_MAGIC, sizeof(super->magic)) != 0)
        volume_fail(volume, "not a ChCore file system (`tools/chcore mkfs` makes one)");
    if (super->version > DISK_VERSION)
        volume_fail(volume, "its format is version %u, which is newer than this release's %u",
                    (unsigned)super->version, DISK_VERSION);
    if (super->checksum != disk_super_checksum(super))
        volume_fail(volume, "corrupt: the superblock has a wrong checksum");

    uint64_t bitmap_at = (uint64_t)DISK_LOG_AT + super->log_blocks;
    uint64_t inodes_at = bitmap_at + disk_bitmap_blocks(super->blocks);
    if (!super->version || super->block_bytes != DISK_BLOCK || super->blocks > DISK_MOST_BLOCKS ||
        super->log_blocks < disk_least_log_blocks(super->blocks) || !super->inode_blocks ||
        inodes_at + super->inode_blocks >= super->blocks)
        volume_fail(volume, "corrupt: the superblock describes an impossible layout");
    if (super->blocks > volume->device->blocks)
        volume_fail(volume, "cut short: the file system has %u blocks, and the disk only %u",
                    (unsigned)super->blocks, (unsigned)volume->device->blocks);
    volume->bitmap_at = (uint32_t)bitmap_at;
    volume->inodes_at = (uint32_t)inodes_at;
    volume->data_at = volume->inodes_at + super->inode_blocks;
}

/* Files that were open without a name when the volume was last in use. */
static void collect_orphans(struct volume *volume)
{
    for (uint32_t number = DISK_ROOT; number < volume->inodes.count; number++) {
        log_begin(volume);
        if (inode_get(volume, number).disk->mode)
            inode_collect(volume, number);
    }
}

static int start(struct volume *volume)
{
    VOLUME_ENTER(volume);
    read_superblock(volume);
    cache_start(volume);
    log_replay(volume);
    check_volume(volume);
    if (volume->device->read_only)
        return 0;
    /* A server that was killed may have left the log in the device's volatile cache. */
    volume->batch.unflushed = true;
    log_checkpoint(volume);
    collect_orphans(volume);
    return 0;
}

struct volume *volume_mount(struct device *device, volume_clock *clock,
                            char reason[VOLUME_REASON_BYTES])
{
    struct volume *volume = calloc(1, sizeof(*volume));

    if (volume) {
        volume->device = device;
        volume->clock = clock;
        volume->inodes.births = volume->inodes.births_at_mount = clock();
        if (start(volume) == 0)
            return volume;
    }
    snprintf(reason, VOLUME_REASON_BYTES, "%s", volume ? volume->failure : VOLUME_NO_MEMORY);
    volume_free(volume);
    return NULL;
}

void volume_free(struct volume *volume)
{
    if (!volume)
        return;
    cache_free(volume);
    space_free(volume);
    inodes_free(volume);
    free(volume->names.slots);
    free(volume);
}

bool volume_needs_sync(const struct volume *volume)
{
    return volume->log.pending;
}

int volume_sync(struct volume *volume)
{
    VOLUME_ENTER(volume);
    log_commit(volume);
    return 0;
}

int volume_checkpoint(struct volume *volume)
{
    VOLUME_ENTER(volume);
    if (volume->log.used || volume->log.pending)
        log_checkpoint(volume);
    return 0;
}

int volume_set_page_cache(struct volume *volume, bool enabled)
{
    VOLUME_ENTER(volume);
    if (!enabled) {
        log_commit(volume);
        cache_drop_clean(volume);
    }
    volume->cache.keeps_pages = enabled;
    return 0;
}

struct volume_usage volume_usage(const struct volume *volume)
{
    uint32_t inodes = volume->super.inode_blocks * DISK_INODES_PER_BLOCK - DISK_ROOT;

    return (struct volume_usage){
        .blocks = volume->super.blocks - volume->data_at,
        .free_blocks = volume->space.free + volume->space.held_count,
        .inodes = inodes,
        .free_inodes = inodes - volume->inodes.files,
    };
}
