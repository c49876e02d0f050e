/* An inode as a client sees it. */
#pragma once

#include <chcore/proto/fs.h>

#include "core/format.h"

static inline struct fs_status status_of(uint32_t number, const struct disk_inode *inode)
{
    return (struct fs_status){
        .size = inode->size,
        .access_ns = inode->access_ns,
        .modify_ns = inode->modify_ns,
        .change_ns = inode->change_ns,
        .inode = number,
        .mode = inode->mode,
        .links = inode->links,
        .blocks = inode->blocks,
    };
}
