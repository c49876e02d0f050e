#include "log.h"

#include "batch.h"
#include "cache.h"
#include "space.h"

/* What a log block holds at the least, when a record had to be split at its end. */
#define PAYLOAD_BYTES \
    (DISK_BLOCK - sizeof(struct disk_log_block) - 2 * sizeof(struct disk_record) - DISK_CHUNK)
#define OPERATION_BLOCKS 40 /* that one operation may allocate, and that it may change */

static void measure_room(struct volume *volume)
{
    struct log *log = &volume->log;
    int64_t blocks = (int64_t)volume->super.log_blocks - log->used - log->spare;

    log->room = (blocks + 1) * (int64_t)PAYLOAD_BYTES;
}

int log_begin(struct volume *volume)
{
    const struct log *log = &volume->log;

    if (volume->device->read_only)
        return -EROFS;
    if ((int64_t)log->pending >= log->room || log->named > DISK_LOGGED_MAX - OPERATION_BLOCKS ||
        (volume->space.free < OPERATION_BLOCKS && volume->space.held_count))
        log_checkpoint(volume);
    if (volume->cache.counts[BUFFER_DIRTY] >= CACHE_DIRTY_MAX)
        cache_send_dirty(volume);
    cache_make_room(volume);
    return 0;
}

static void enlist(struct volume *volume, struct buffer *buffer)
{
    struct log *log = &volume->log;

    if (buffer->chunks || buffer->record_flags)
        return;
    if (buffer->state != BUFFER_UNSAVED) {
        cache_mark_unsaved(volume, buffer);
        log->named++;
    }
    log->pending += sizeof(struct disk_record);
    TAILQ_INSERT_TAIL(&log->changed, buffer, in_changed);
}

OUT_OF_LINE static void add_chunks(struct volume *volume, struct buffer *buffer, uint64_t chunks,
                                   size_t count)
{
    enlist(volume, buffer);
    buffer->chunks |= chunks;
    volume->log.pending += count * DISK_CHUNK;
}

static size_t chunk_of(const struct buffer *buffer, const void *byte)
{
    return (size_t)((const unsigned char *)byte - buffer->bytes) / DISK_CHUNK;
}

void log_change(struct volume *volume, struct buffer *buffer, const void *bytes, size_t size)
{
    size_t first = chunk_of(buffer, bytes);
    size_t last = chunk_of(buffer, (const char *)bytes + size - 1);
    uint64_t chunks = ((uint64_t)2 << last) - ((uint64_t)1 << first);

    if (chunks & ~buffer->chunks)
        add_chunks(volume, buffer, chunks, last - first + 1);
}

void log_change_field(struct volume *volume, struct buffer *buffer, const void *field)
{
    size_t chunk = chunk_of(buffer, field);

    if (!(buffer->chunks >> chunk & 1))
        add_chunks(volume, buffer, (uint64_t)1 << chunk, 1);
}

struct buffer *log_new_block(struct volume *volume, uint32_t block)
{
    struct buffer *buffer = cache_get_unread(volume, block);

    memset(buffer->bytes, 0, DISK_BLOCK);
    enlist(volume, buffer);
    buffer->record_flags = DISK_RECORD_ZERO;
    return buffer;
}

/* Moves as much of the buffer's change as fits to `out`, and gives the end of what it wrote. */
static unsigned char *put_record(struct buffer *buffer, unsigned char *out,
                                 const unsigned char *end)
{
    struct disk_record *record = (struct disk_record *)out;
    uint64_t left = buffer->chunks;

    for (out += sizeof(*record); left && end - out >= DISK_CHUNK; left &= left - 1) {
        __builtin_memcpy(out, buffer->bytes + (size_t)__builtin_ctzll(left) * DISK_CHUNK,
                         DISK_CHUNK);
        out += DISK_CHUNK;
    }
    *record = (struct disk_record){buffer->block, buffer->record_flags, buffer->chunks ^ left};
    buffer->chunks = left;
    buffer->record_flags = 0;
    return out;
}

static void put_block(struct volume *volume)
{
    struct log *log = &volume->log;

    if (log->used == volume->super.log_blocks)
        volume_fail(volume, "a transaction does not fit in the log");

    unsigned char *start = batch_add(volume, DISK_LOG_AT + log->used);
    unsigned char *end = start + DISK_BLOCK;
    struct disk_log_block *header = (struct disk_log_block *)start;
    unsigned char *out = start + sizeof(*header);
    struct buffer *buffer;

    while ((buffer = TAILQ_FIRST(&log->changed)) &&
           (size_t)(end - out) >= sizeof(struct disk_record) + DISK_CHUNK) {
        out = put_record(buffer, out, end);
        if (!buffer->chunks)
            TAILQ_REMOVE(&log->changed, buffer, in_changed);
    }
    *header = (struct disk_log_block){
        .id = volume->super.id,
        .sequence = log->sequence,
        .position = log->used++,
        .bytes = (uint16_t)(out - start),
        .last = !buffer,
    };
    header->checksum = disk_log_checksum(header);

    uint32_t written = header->bytes;
    batch_shorten(volume, &written);
    memset(out, 0, written - header->bytes); /* the window may still hold a file's bytes */
}

void log_commit(struct volume *volume)
{
    struct log *log = &volume->log;

    cache_write(volume, BUFFER_DIRTY);
    if (!TAILQ_EMPTY(&log->changed)) {
        batch_barrier(volume);
        while (!TAILQ_EMPTY(&log->changed))
            put_block(volume);
        log->sequence++;
        measure_room(volume);
    }
    batch_flush(volume);
    log->pending = 0;
}

OUT_OF_LINE void log_checkpoint(struct volume *volume)
{
    struct log *log = &volume->log;

    log_commit(volume);
    cache_write(volume, BUFFER_UNSAVED);
    batch_barrier(volume);

    struct disk_log_head head = disk_log_head(volume->super.id, log->sequence);
    memcpy(memset(batch_add(volume, DISK_LOG_HEAD_AT), 0, DISK_BLOCK), &head, sizeof(head));
    batch_flush(volume);
    log->used = 0;
    log->named = 0;
    measure_room(volume);
    space_release_held(volume);
}
