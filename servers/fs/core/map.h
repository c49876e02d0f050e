/* Where a file's blocks are. An `index` counts blocks of the file, and is below DISK_FILE_MAX's. */
#pragma once

#include "inode.h"

/* How many of a file's blocks a pointer at that level stands for. */
static inline uint64_t map_span(unsigned level)
{
    return (uint64_t)1 << level * DISK_POINTER_BITS;
}

/* The level of each pointer in an inode. */
static inline unsigned map_level(unsigned slot)
{
    return slot < DISK_DIRECT ? 0 : slot - DISK_DIRECT + 1;
}

/* 0 for a hole. */
uint32_t map_find(struct volume *volume, struct inode inode, uint64_t index);

/* How many blocks from `index` on are known to be a hole; 0 if that block is none. */
uint64_t map_hole(struct volume *volume, struct inode inode, uint64_t index);

/* Gives a hole a block, whose bytes the caller must set. 0, with no change, if the disk is full. */
uint32_t map_add(struct volume *volume, struct inode inode, uint64_t index);

/* Frees the blocks from `keep` on. */
void map_trim(struct volume *volume, struct inode inode, uint64_t keep);
