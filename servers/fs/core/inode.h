/* Inodes, which are read and changed in place in the cache. */
#pragma once

#include "log.h"

/* Good for as long as its buffer is. */
struct inode {
    struct disk_inode *disk;
    struct buffer *buffer;
};

struct inode inode_get(struct volume *volume, uint32_t number);

static inline bool inode_is_directory(struct inode inode)
{
    return (inode.disk->mode & DISK_TYPE_MASK) == DISK_DIRECTORY;
}

/* The node has a copy, so that listing a directory reads none of its files' inodes. */
static inline void inode_note_type(struct node *node, const struct disk_inode *inode)
{
    uint32_t shown = disk_mode_shown(inode);

    node->stands_for = shown == inode->mode ? 0 : shown & DISK_TYPE_MASK;
}

/* Logs a change of anything but the map, and sets the time of the last change. */
void inode_changed(struct volume *volume, struct inode inode);

/* The same, for a change of the contents. */
void inode_modified(struct volume *volume, struct inode inode);

/* Makes inodes.count `count`, with zeroed nodes. Gives 0 or -ENOMEM. */
int inodes_extend(struct volume *volume, uint32_t count);
void inodes_free(struct volume *volume);
void inodes_add_free(struct volume *volume, uint32_t number);

/* Gives the number that the next inode_create will use, -ENOSPC or -ENOMEM. */
long inode_reserve(struct volume *volume);
void inode_create(struct volume *volume, uint32_t mode, uint32_t parent);

/* Frees the inode and its blocks, if it has no name and is not open. */
void inode_collect(struct volume *volume, uint32_t number);
