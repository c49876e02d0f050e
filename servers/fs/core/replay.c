/* Reading the log at mount. It finds the last whole transaction first, and then applies up to it.
 */
#include "batch.h"
#include "cache.h"
#include "log.h"

static uint64_t first_sequence(struct volume *volume)
{
    struct disk_log_head head;

    memcpy(&head, batch_read(volume, (const uint32_t[]){DISK_LOG_HEAD_AT}, 1), sizeof(head));
    if (head.checksum != disk_log_head(volume->super.id, head.sequence).checksum)
        volume_fail(volume, "corrupt: the log's head has a wrong checksum");
    return head.sequence;
}

static bool is_intact(const struct volume *volume, const struct disk_log_block *header,
                      uint32_t position)
{
    return header->id == volume->super.id && header->position == position &&
           header->bytes >= sizeof(*header) && header->bytes <= DISK_BLOCK &&
           header->bytes % sizeof(uint64_t) == 0 && header->checksum == disk_log_checksum(header);
}

/* Gives how many blocks hold whole transactions, and moves log.sequence past those. */
static uint32_t find_end(struct volume *volume)
{
    struct log *log = &volume->log;
    const unsigned char *window = NULL;
    uint32_t committed = 0;
    bool ended = false;

    for (uint32_t position = 0; position < volume->super.log_blocks; position++) {
        _Alignas(uint64_t) unsigned char copy[DISK_BLOCK];
        const struct disk_log_block *header = (const struct disk_log_block *)copy;

        if (position % DEVICE_LIST_MAX == 0) {
            uint32_t blocks[DEVICE_LIST_MAX];
            uint32_t count = least(DEVICE_LIST_MAX, volume->super.log_blocks - position);
            for (uint32_t i = 0; i < DEVICE_LIST_MAX; i++)
                blocks[i] = DISK_LOG_AT + position + i;
            window = batch_read(volume, blocks, count);
        }
        memcpy(copy, window + (size_t)(position % DEVICE_LIST_MAX) * DISK_BLOCK, DISK_BLOCK);

        bool intact = is_intact(volume, header, position);
        /* A transaction is begun only when the one before it is durable. */
        if (intact && header->sequence > log->sequence)
            volume_fail(volume, "corrupt: the log has lost a transaction before its block %u",
                        (unsigned)position);
        ended |= !intact || header->sequence != log->sequence;
        if (!ended && header->last) {
            committed = position + 1;
            log->sequence++;
        }
    }
    return committed;
}

static void apply(struct volume *volume, const unsigned char *at, const unsigned char *end)
{
    while (at < end) {
        struct disk_record record;

        if ((size_t)(end - at) < sizeof(record))
            volume_fail(volume, "corrupt: a log record is cut short");
        memcpy(&record, at, sizeof(record));
        at += sizeof(record);
        if (record.flags & ~DISK_RECORD_ZERO)
            volume_fail(volume, "corrupt: a log record has unknown flags");

        struct buffer *buffer = cache_get(volume, record.block);
        cache_mark_unsaved(volume, buffer);
        if (record.flags & DISK_RECORD_ZERO)
            memset(buffer->bytes, 0, DISK_BLOCK);
        for (uint64_t left = record.chunks; left; left &= left - 1, at += DISK_CHUNK) {
            if (end - at < DISK_CHUNK)
                volume_fail(volume, "corrupt: a log record is cut short");
            memcpy(buffer->bytes + (size_t)__builtin_ctzll(left) * DISK_CHUNK, at, DISK_CHUNK);
        }
    }
}

void log_replay(struct volume *volume)
{
    volume->log.spare = disk_least_log_blocks(volume->super.blocks);
    volume->log.sequence = first_sequence(volume);

    uint32_t committed = find_end(volume);
    for (uint32_t position = 0; position < committed; position++) {
        _Alignas(uint64_t) unsigned char copy[DISK_BLOCK];
        const struct disk_log_block *header = (const struct disk_log_block *)copy;

        memcpy(copy, batch_read(volume, (const uint32_t[]){DISK_LOG_AT + position}, 1), DISK_BLOCK);
        if (!is_intact(volume, header, position))
            volume_fail(volume, "the disk changed while it was being read");
        apply(volume, copy + sizeof(*header), copy + header->bytes);
    }
    if (volume->cache.counts[BUFFER_UNSAVED] >
        DISK_LOGGED_MAX + disk_bitmap_blocks(volume->super.blocks))
        volume_fail(volume, "corrupt: the log changes more blocks than it may");
    /* Parts of an unfinished transaction may remain. They must never pass for parts of the next. */
    volume->log.sequence++;
}
