#include "inode.h"

#include <stdlib.h>

#include "cache.h"
#include "map.h"

struct inode inode_get(struct volume *volume, uint32_t number)
{
    if (number >= volume->inodes.count)
        volume_fail(volume, "corrupt: inode %u is out of range", (unsigned)number);

    struct buffer *buffer = cache_get(volume, volume->inodes_at + number / DISK_INODES_PER_BLOCK);
    return (struct inode){(struct disk_inode *)buffer->bytes + number % DISK_INODES_PER_BLOCK,
                          buffer};
}

void inode_changed(struct volume *volume, struct inode inode)
{
    _Static_assert(offsetof(struct disk_inode, map) <= DISK_CHUNK, "all of that is in one chunk");
    inode.disk->change_ns = volume->clock();
    log_change_field(volume, inode.buffer, inode.disk);
}

void inode_modified(struct volume *volume, struct inode inode)
{
    inode_changed(volume, inode);
    inode.disk->modify_ns = inode.disk->change_ns;
}

int inodes_extend(struct volume *volume, uint32_t count)
{
    struct inodes *inodes = &volume->inodes;

    if (count > inodes->capacity) {
        uint32_t capacity = count + count / 2;
        struct node *nodes = realloc(inodes->nodes, capacity * sizeof(*nodes));
        if (!nodes)
            return -ENOMEM;
        inodes->nodes = nodes;
        inodes->capacity = capacity;
    }
    while (inodes->count < count)
        inodes->nodes[inodes->count++] = (struct node){0};
    return 0;
}

void inodes_free(struct volume *volume)
{
    for (uint32_t number = 0; number < volume->inodes.count; number++)
        free(volume->inodes.nodes[number].room);
    free(volume->inodes.nodes);
}

void inodes_add_free(struct volume *volume, uint32_t number)
{
    volume->inodes.nodes[number] = (struct node){.next_free = volume->inodes.first_free};
    volume->inodes.first_free = number;
}

long inode_reserve(struct volume *volume)
{
    struct inodes *inodes = &volume->inodes;
    uint32_t old_count = inodes->count;
    uint32_t blocks = old_count / DISK_INODES_PER_BLOCK;

    if (inodes->first_free)
        return inodes->first_free;
    if (blocks == volume->super.inode_blocks)
        return -ENOSPC;
    if (inodes_extend(volume, old_count + DISK_INODES_PER_BLOCK) < 0)
        return -ENOMEM;

    struct inode table = inode_get(volume, 0);
    table.disk->size = blocks + 1;
    log_change_field(volume, table.buffer, &table.disk->size);
    log_new_block(volume, volume->inodes_at + blocks);
    for (uint32_t number = inodes->count; number-- > old_count;)
        inodes_add_free(volume, number);
    return inodes->first_free;
}

void inode_create(struct volume *volume, uint32_t mode, uint32_t parent)
{
    struct inodes *inodes = &volume->inodes;
    struct inode inode = inode_get(volume, inodes->first_free);
    struct node *node = &inodes->nodes[inodes->first_free];

    inodes->first_free = node->next_free;
    node->birth = ++inodes->births;
    inodes->files++;
    *inode.disk = (struct disk_inode){.mode = mode, .links = 1, .parent = parent};
    log_change(volume, inode.buffer, inode.disk, sizeof(*inode.disk));
    inode_note_type(node, inode.disk);
    inode_modified(volume, inode);
    inode.disk->access_ns = inode.disk->modify_ns;
}

void inode_collect(struct volume *volume, uint32_t number)
{
    struct inode inode = inode_get(volume, number);
    struct node *node = &volume->inodes.nodes[number];

    if (inode.disk->links || node->opens)
        return;
    map_trim(volume, inode, 0);
    inode.disk->mode = 0;
    log_change_field(volume, inode.buffer, &inode.disk->mode);
    free(node->room);
    inodes_add_free(volume, number);
    volume->inodes.files--;
}

uint32_t volume_stands_for(const struct volume *volume, uint32_t number)
{
    return number < volume->inodes.count ? volume->inodes.nodes[number].stands_for : 0;
}
