/* A mounted volume, as the files of the core share it. Each part belongs to the file it names. */
#pragma once

#include <errno.h>
#include <string.h>
#include <sys/queue.h>

#include "volume.h"

enum buffer_state {
    BUFFER_FREE,
    BUFFER_CLEAN,
    BUFFER_DIRTY,   /* a file's bytes: they may go home at any time, and do before a commit */
    BUFFER_UNSAVED, /* metadata: it goes home only at a checkpoint */
    BUFFER_STATES,
};

struct buffer {
    unsigned char *bytes;
    struct buffer *next_in_bucket;
    uint32_t block;
    enum buffer_state state;
    bool was_used; /* since eviction last came to it */
    /* While it is dirty or unsaved, these enclose the bytes that the device lacks. */
    uint32_t dirty_start;
    uint32_t dirty_end;
    TAILQ_ENTRY(buffer) in_state;
    /* What the next commit must record. The buffer is in `changed` if either is not 0. */
    uint64_t chunks;
    uint32_t record_flags;
    TAILQ_ENTRY(buffer) in_changed;
};

TAILQ_HEAD(buffer_list, buffer);

struct cache {
    struct buffer *buffers;
    unsigned char *memory;
    struct buffer **buckets;
    uint32_t capacity;
    uint32_t ever_used;
    uint32_t headroom; /* the buffers that one operation may need */
    uint32_t counts[BUFFER_STATES];
    struct buffer_list lists[BUFFER_STATES]; /* the oldest first */
    bool keeps_pages;
};

/* Writes on their way to the device's window. */
struct batch {
    unsigned char *window;
    bool unflushed;
    struct device_write list;
};

struct log {
    uint64_t sequence; /* of the next commit */
    uint32_t used;     /* blocks */
    uint32_t spare;    /* the blocks that one operation may need */
    uint32_t named;    /* at least as many as the different blocks in it and in `changed` */
    size_t pending;    /* at least the bytes of the records for `changed` */
    int64_t room;      /* with this much pending, the next operation might not fit */
    struct buffer_list changed;
};

struct space {
    uint64_t *taken; /* a bit for each block that is in use or held */
    uint64_t *held;  /* freed since the last checkpoint */
    uint32_t free;
    uint32_t held_count;
    uint32_t first_open; /* no word of `taken` before this has a clear bit */
    uint32_t first_held; /* words, while held_count is not 0 */
    uint32_t last_held;
};

/* What is known of an inode only in memory. */
struct node {
    uint16_t *room;  /* for each block of a directory, no less than its largest gap */
    uint32_t blocks; /* of a directory */
    uint32_t entries;
    uint32_t opens;
    uint32_t next_free;
    uint32_t names_seen;  /* by the check */
    uint32_t name_offset; /* of a directory's entry in its parent */
    uint32_t stands_for;  /* as in its inode */
    int64_t birth;        /* inodes.births when it was made; 0 if that was before the mount */
};

struct inodes {
    struct node *nodes;
    uint32_t capacity;
    uint32_t count; /* in the blocks that are in use */
    uint32_t first_free;
    uint32_t files;
    /* The count starts at the time of the mount, and so above that of every earlier mount. */
    int64_t births;
    int64_t births_at_mount;
};

struct name_slot {
    uint32_t hash;
    uint32_t directory; /* 0 in an empty slot */
    uint32_t offset;
};

struct names {
    struct name_slot *slots;
    uint32_t capacity; /* a power of two */
    uint32_t count;
};

struct volume {
    struct device *device;
    volume_clock *clock;
    struct disk_super super;
    uint32_t bitmap_at;
    uint32_t inodes_at;
    uint32_t data_at;
    struct cache cache;
    struct batch batch;
    struct log log;
    struct space space;
    struct inodes inodes;
    struct names names;
    void *escape[5];
    char failure[VOLUME_REASON_BYTES];
};

/*
 * An error of the device, or nonsense from it, ends the volume's life, so there is nothing to undo
 * and no caller that could do better than give up. This jumps out to VOLUME_ENTER.
 */
_Noreturn void volume_fail(struct volume *volume, const char *format, ...)
    __attribute__((format(printf, 2, 3), cold, noinline));

/* For what most calls do not need. Inlined, it would cost each some registers and a larger frame.
 */
#define OUT_OF_LINE __attribute__((noinline))

/* The first statement of each call in volume.h that may use the device. */
#define VOLUME_ENTER(volume)                                            \
    do {                                                                \
        if ((volume)->failure[0] || __builtin_setjmp((volume)->escape)) \
            return -EIO;                                                \
    } while (0)

static inline uint64_t blocks_for(uint64_t bytes)
{
    return (bytes + DISK_BLOCK - 1) / DISK_BLOCK;
}

static inline uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}
