/* An inode as a client sees it. */
#pragma once

#include <string.h>

#include <chcore/proto/fs.h>

#include "core/volume.h"

static inline struct fs_status status_of(uint32_t number, const struct disk_inode *inode)
{
    return (struct fs_status){
        .size = inode->size,
        .access_ns = inode->access_ns,
        .modify_ns = inode->modify_ns,
        .change_ns = inode->change_ns,
        .inode = number,
        .mode = disk_mode_shown(inode),
        .links = inode->links,
        .blocks = inode->blocks,
        .mark = (inode->mode & DISK_TYPE_MASK) == DISK_FILE ? inode->stands_for : 0,
    };
}

/* `origin` arrives all zero, which is the root's. */
static inline long origin_of(struct volume *volume, uint32_t directory, struct fs_origin *origin)
{
    struct volume_bookmark mark;

    if (directory == DISK_ROOT)
        return 0;

    int error = volume_make_bookmark(volume, directory, &mark);
    if (error == 0)
        memcpy(origin, &mark, sizeof(mark));
    return error;
}
