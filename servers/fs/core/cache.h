/*
 * Blocks in memory. Buffers are not pinned one by one: each stays where it is until it is dropped
 * or until cache_make_room, which leaves enough free ones for any one operation.
 */
#pragma once

#include "state.h"

#define CACHE_BUFFERS 4096 /* and those for the bitmap */
#define CACHE_BUCKETS 4096
#define CACHE_DIRTY_MAX 1024
#define CACHE_OPERATION_BUFFERS 128 /* and those for the bitmap */

void cache_start(struct volume *volume);
void cache_free(struct volume *volume);

void cache_evict(struct volume *volume);

static inline void cache_make_room(struct volume *volume)
{
    if (volume->cache.counts[BUFFER_FREE] < volume->cache.headroom)
        cache_evict(volume);
}

/* NULL unless the block is in memory. */
struct buffer *cache_find(struct volume *volume, uint32_t block);

struct buffer *cache_get(struct volume *volume, uint32_t block);

/* For a block whose old bytes do not matter: it is not read, and the buffer may hold anything. */
struct buffer *cache_get_unread(struct volume *volume, uint32_t block);

/* Reads those that are missing, in few calls. Block 0 stands for a hole, and is skipped. */
void cache_load(struct volume *volume, const uint32_t *blocks, uint32_t count);

/* A block of metadata has changed. */
void cache_mark_unsaved(struct volume *volume, struct buffer *buffer);

/* These bytes of a file's block have changed. `start` is less than `end`. */
void cache_mark_dirty(struct volume *volume, struct buffer *buffer, uint32_t start, uint32_t end);

/* Adds every buffer in that state to the batch. They are then clean. */
void cache_write(struct volume *volume, enum buffer_state state);

/* Writes the files' bytes to the device, without a flush. */
void cache_send_dirty(struct volume *volume);

/* Forgets the block, and any change to it. */
void cache_drop(struct volume *volume, uint32_t block);

void cache_drop_clean(struct volume *volume);
