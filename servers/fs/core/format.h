/*
 * The on-disk format, which docs/filesystem.md explains. Numbers are little-endian. Nothing here
 * may change: an image of version 1 must open in every later release.
 *
 *     superblock | log head | log | bitmap | inodes | data
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define DISK_MAGIC "ChCoreFS"
#define DISK_VERSION 1
#define DISK_BLOCK 4096
#define DISK_LEAST_BLOCKS 256u
#define DISK_MOST_BLOCKS (1u << 26)

#define DISK_SUPER_AT 0
#define DISK_LOG_HEAD_AT 1
#define DISK_LOG_AT 2

/* Written once, by mkfs. `magic` and `version` are where they are in every version. */
struct disk_super {
    char magic[8];
    uint32_t version;
    uint32_t block_bytes;
    uint64_t id; /* random; what an earlier file system left in the log does not have it */
    uint32_t blocks;
    uint32_t log_blocks;
    uint32_t inode_blocks;
    uint32_t reserved;
    uint64_t checksum; /* of what precedes it */
};

/* It lies in one sector, so it is replaced whole or not at all. */
struct disk_log_head {
    uint64_t sequence; /* of the transaction that the log's first block must belong to */
    uint64_t checksum; /* of the sequence, seeded with the id */
};

/* Begins each block of the log. Records follow it. */
struct disk_log_block {
    uint64_t checksum; /* of the rest of this header, and the records */
    uint64_t id;
    uint64_t sequence;
    uint32_t position; /* in the log */
    uint16_t bytes;    /* with this header */
    uint16_t last;     /* 1 in a transaction's last block */
};

#define DISK_CHUNK 64
#define DISK_RECORD_ZERO 1u /* the block is cleared first */
/* A log names at most this many different blocks, not counting the bitmap's. */
#define DISK_LOGGED_MAX 1024

/* New contents for parts of a block. DISK_CHUNK bytes follow for each bit of `chunks`. */
struct disk_record {
    uint32_t block;
    uint32_t flags;
    uint64_t chunks;
};

#define DISK_BITS_PER_BLOCK (DISK_BLOCK * 8)

#define DISK_TYPE_MASK 0170000
#define DISK_DIRECTORY 0040000
#define DISK_FILE 0100000
#define DISK_FIFO 0010000
#define DISK_SOCKET 0140000
#define DISK_PERMISSIONS 07777
#define DISK_TYPE_SHIFT 12

#define DISK_DIRECT 17
#define DISK_LEVELS 3
#define DISK_POINTER_BITS 10
#define DISK_POINTERS (1u << DISK_POINTER_BITS)
#define DISK_FILE_MAX (1ull << 40)
#define DISK_DIRECTORY_MAX (1ull << 31)
#define DISK_LINKS_MAX 65000

/* Inode 0 is no file: its `size` counts the inode blocks in use. The others are never read. */
#define DISK_ROOT 1

struct disk_inode {
    uint32_t mode;  /* 0 if free */
    uint32_t links; /* 0 for a file that was open when its last name went */
    uint64_t size;  /* the bytes of the last block beyond it mean nothing */
    int64_t access_ns;
    int64_t modify_ns;
    int64_t change_ns;
    uint32_t blocks; /* with the indirect ones */
    union {
        uint32_t parent; /* of a directory */
        /*
         * 0 for a file, unless it is only the name of a DISK_FIFO or a DISK_SOCKET. The bits beside
         * that type then tell it from earlier names that had the same inode.
         */
        uint32_t stands_for;
    };
    /* The direct blocks, then a tree of each depth. 0 is a hole. */
    uint32_t map[DISK_DIRECT + DISK_LEVELS];
};

/* The mode as programs see it. A reader that ignores `stands_for` sees an empty file. */
static inline uint32_t disk_mode_shown(const struct disk_inode *inode)
{
    uint32_t type = inode->stands_for & DISK_TYPE_MASK;

    if ((inode->mode & DISK_TYPE_MASK) != DISK_FILE || (type != DISK_FIFO && type != DISK_SOCKET))
        return inode->mode;
    return type | (inode->mode & DISK_PERMISSIONS);
}

#define DISK_INODES_PER_BLOCK 32
#define DISK_NAME_MAX 255
#define DISK_ENTRY_ALIGNMENT 8

/* Entries fill each block of a directory exactly. "." and ".." are not stored. */
struct disk_entry {
    uint32_t inode; /* 0 for unused space */
    uint16_t span;  /* bytes to the next entry */
    uint8_t length;
    uint8_t type; /* the inode's mode, shifted by DISK_TYPE_SHIFT */
    char name[];
};

_Static_assert(sizeof(struct disk_super) == 48 && sizeof(struct disk_log_block) == 32 &&
                   sizeof(struct disk_inode) * DISK_INODES_PER_BLOCK == DISK_BLOCK,
               "the format is frozen");

/* Of whole 64-bit words. Each step is a bijection, so damage to one word always shows. */
static inline uint64_t disk_checksum(uint64_t seed, const void *bytes, size_t size)
{
    uint64_t sum = seed ^ size;

#pragma GCC unroll 8
    for (size_t at = 0; at < size; at += sizeof(sum)) {
        uint64_t word;
        __builtin_memcpy(&word, (const char *)bytes + at, sizeof(word));
        sum = (sum ^ word) * 0x9e3779b97f4a7c15;
        sum = sum << 29 | sum >> 35;
    }
    return sum;
}

static inline uint64_t disk_super_checksum(const struct disk_super *super)
{
    return disk_checksum(0, super, offsetof(struct disk_super, checksum));
}

static inline uint64_t disk_log_checksum(const struct disk_log_block *block)
{
    return disk_checksum(0, &block->id, block->bytes - sizeof(block->checksum));
}

static inline struct disk_log_head disk_log_head(uint64_t id, uint64_t sequence)
{
    return (struct disk_log_head){sequence, disk_checksum(id, &sequence, sizeof(sequence))};
}

static inline uint32_t disk_bitmap_blocks(uint32_t blocks)
{
    return (blocks + DISK_BITS_PER_BLOCK - 1) / DISK_BITS_PER_BLOCK;
}

/* The log that one operation may need: freeing a file can change all of the bitmap. */
static inline uint32_t disk_least_log_blocks(uint32_t blocks)
{
    return disk_bitmap_blocks(blocks) * 9 / 8 + 8;
}
