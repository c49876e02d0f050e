#include "cache.h"

#include <stdlib.h>

#include "batch.h"

_Static_assert(CACHE_BUFFERS > CACHE_DIRTY_MAX + DISK_LOGGED_MAX + 2 * CACHE_OPERATION_BUFFERS,
               "evicting clean buffers must always make room");

void cache_start(struct volume *volume)
{
    struct cache *cache = &volume->cache;
    uint32_t bitmap_blocks = disk_bitmap_blocks(volume->super.blocks);

    cache->capacity =
        least(CACHE_BUFFERS, volume->super.blocks + CACHE_OPERATION_BUFFERS) + 2 * bitmap_blocks;
    cache->headroom = CACHE_OPERATION_BUFFERS + bitmap_blocks;
    cache->counts[BUFFER_FREE] = cache->capacity;
    cache->keeps_pages = true;
    for (int state = 0; state < BUFFER_STATES; state++)
        TAILQ_INIT(&cache->lists[state]);
    TAILQ_INIT(&volume->log.changed);
    cache->buffers = malloc(cache->capacity * sizeof(*cache->buffers));
    cache->buckets = calloc(CACHE_BUCKETS, sizeof(struct buffer *));
    cache->memory = aligned_alloc(DISK_CHUNK, (size_t)cache->capacity * DISK_BLOCK);
    if (!cache->buffers || !cache->buckets || !cache->memory)
        volume_fail(volume, VOLUME_NO_MEMORY);
}

void cache_free(struct volume *volume)
{
    free(volume->cache.buffers);
    free(volume->cache.buckets);
    free(volume->cache.memory);
}

static struct buffer **link_to(struct cache *cache, uint32_t block)
{
    struct buffer **link = &cache->buckets[block % CACHE_BUCKETS];

    while (*link && (*link)->block != block)
        link = &(*link)->next_in_bucket;
    return link;
}

static void move(struct cache *cache, struct buffer *buffer, enum buffer_state state)
{
    TAILQ_REMOVE(&cache->lists[buffer->state], buffer, in_state);
    cache->counts[buffer->state]--;
    buffer->state = state;
    cache->counts[state]++;
    TAILQ_INSERT_TAIL(&cache->lists[state], buffer, in_state);
}

/* Memory is touched only when no buffer that was used before is free. */
OUT_OF_LINE static struct buffer *take(struct volume *volume, struct buffer **link, uint32_t block)
{
    struct cache *cache = &volume->cache;
    struct buffer *buffer = TAILQ_LAST(&cache->lists[BUFFER_FREE], buffer_list);

    if (block >= volume->super.blocks || block < volume->bitmap_at)
        volume_fail(volume, "corrupt: block %u is out of range", (unsigned)block);
    if (!buffer) {
        if (cache->ever_used == cache->capacity)
            volume_fail(volume, "corrupt: one change needs more blocks than any can");
        buffer = &cache->buffers[cache->ever_used];
        *buffer = (struct buffer){.bytes = cache->memory + (size_t)cache->ever_used * DISK_BLOCK};
        cache->ever_used++;
        TAILQ_INSERT_TAIL(&cache->lists[BUFFER_FREE], buffer, in_state);
    }
    move(cache, buffer, BUFFER_CLEAN);
    buffer->block = block;
    buffer->was_used = false;
    buffer->next_in_bucket = NULL;
    *link = buffer;
    return buffer;
}

struct buffer *cache_get_unread(struct volume *volume, uint32_t block)
{
    struct buffer **link = link_to(&volume->cache, block);

    return *link ? *link : take(volume, link, block);
}

OUT_OF_LINE static void read_in(struct volume *volume, const uint32_t *blocks, uint32_t count)
{
    struct buffer *buffers[DEVICE_LIST_MAX];

    for (uint32_t i = 0; i < count; i++)
        buffers[i] = cache_get_unread(volume, blocks[i]);

    const unsigned char *bytes = batch_read(volume, blocks, count);
    for (uint32_t i = 0; i < count; i++)
        memcpy(buffers[i]->bytes, bytes + (size_t)i * DISK_BLOCK, DISK_BLOCK);
}

OUT_OF_LINE static struct buffer *fetch(struct volume *volume, uint32_t block)
{
    read_in(volume, &block, 1);
    return *link_to(&volume->cache, block);
}

struct buffer *cache_find(struct volume *volume, uint32_t block)
{
    struct buffer *buffer = volume->cache.buckets[block % CACHE_BUCKETS];

    for (; buffer; buffer = buffer->next_in_bucket) {
        if (__builtin_expect(buffer->block == block, 1)) {
            buffer->was_used = true;
            break;
        }
    }
    return buffer;
}

struct buffer *cache_get(struct volume *volume, uint32_t block)
{
    return cache_find(volume, block) ?: fetch(volume, block);
}

OUT_OF_LINE void cache_load(struct volume *volume, const uint32_t *blocks, uint32_t count)
{
    uint32_t missing[DEVICE_LIST_MAX];
    uint32_t gathered = 0;

    for (uint32_t i = 0; i < count; i++) {
        if (blocks[i] && !*link_to(&volume->cache, blocks[i]))
            missing[gathered++] = blocks[i];
        if (gathered == DEVICE_LIST_MAX || (gathered && i + 1 == count)) {
            read_in(volume, missing, gathered);
            gathered = 0;
        }
    }
}

static void mark(struct volume *volume, struct buffer *buffer, enum buffer_state state)
{
    if (buffer->state != BUFFER_CLEAN)
        volume_fail(volume, "corrupt: block %u has two uses", (unsigned)buffer->block);
    move(&volume->cache, buffer, state);
}

void cache_mark_unsaved(struct volume *volume, struct buffer *buffer)
{
    if (buffer->state == BUFFER_UNSAVED)
        return;
    mark(volume, buffer, BUFFER_UNSAVED);
    buffer->dirty_start = 0;
    buffer->dirty_end = DISK_BLOCK;
}

void cache_mark_dirty(struct volume *volume, struct buffer *buffer, uint32_t start, uint32_t end)
{
    bool was_dirty = buffer->state == BUFFER_DIRTY;

    if (!was_dirty)
        mark(volume, buffer, BUFFER_DIRTY);
    if (!was_dirty || start < buffer->dirty_start)
        buffer->dirty_start = start;
    if (!was_dirty || end > buffer->dirty_end)
        buffer->dirty_end = end;
}

void cache_write(struct volume *volume, enum buffer_state state)
{
    struct cache *cache = &volume->cache;

    for (struct buffer *buffer; (buffer = TAILQ_FIRST(&cache->lists[state]));) {
        uint32_t start = buffer->dirty_start;
        uint32_t end = buffer->dirty_end;
        unsigned char *place = batch_add_part(volume, buffer->block, &start, &end);

        memcpy(place + start, buffer->bytes + start, end - start);
        move(cache, buffer, BUFFER_CLEAN);
    }
}

OUT_OF_LINE void cache_send_dirty(struct volume *volume)
{
    cache_write(volume, BUFFER_DIRTY);
    batch_send(volume);
}

void cache_drop(struct volume *volume, uint32_t block)
{
    struct buffer **link = link_to(&volume->cache, block);
    struct buffer *buffer = *link;

    if (!buffer)
        return;
    *link = buffer->next_in_bucket;
    if (buffer->chunks || buffer->record_flags)
        TAILQ_REMOVE(&volume->log.changed, buffer, in_changed);
    buffer->chunks = 0;
    buffer->record_flags = 0;
    move(&volume->cache, buffer, BUFFER_FREE);
}

/* A buffer that has been used gets a second chance, so that using one need not move it. */
static void evict_until(struct volume *volume, uint32_t free_buffers)
{
    struct cache *cache = &volume->cache;

    while (cache->counts[BUFFER_FREE] < free_buffers && cache->counts[BUFFER_CLEAN]) {
        struct buffer *oldest = TAILQ_FIRST(&cache->lists[BUFFER_CLEAN]);

        if (oldest->was_used)
            move(cache, oldest, BUFFER_CLEAN);
        else
            cache_drop(volume, oldest->block);
        oldest->was_used = false;
    }
}

OUT_OF_LINE void cache_evict(struct volume *volume)
{
    evict_until(volume, volume->cache.headroom);
}

void cache_drop_clean(struct volume *volume)
{
    evict_until(volume, volume->cache.capacity);
}
