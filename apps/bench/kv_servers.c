#include <string.h>

#include "kv.h"

#define GOLDEN_RATIO 0x9e3779b97f4a7c15

struct entry {
    size_t bytes; /* 0 if it is free */
    unsigned char key[KV_MAX_BYTES];
    unsigned char value[KV_MAX_BYTES];
};

static bool is_valid(uint64_t operation, uint64_t bytes)
{
    return operation <= KV_QUERY && bytes > 0 && bytes <= KV_MAX_BYTES && bytes % 8 == 0;
}

static uint64_t word_at(const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof(word));
    return word;
}

/* The key's entry, or else a free one, or else NULL. */
static struct entry *find(const unsigned char *key, size_t bytes)
{
    static struct entry entries[KV_ROOM];
    uint64_t hash = 0;

    for (size_t at = 0; at < bytes; at += sizeof(hash))
        hash = (hash ^ word_at(key + at)) * GOLDEN_RATIO;
    for (size_t probe = 0; probe < KV_ROOM; probe++) {
        struct entry *entry = &entries[((hash >> 48) + probe) % KV_ROOM];
        if (!entry->bytes || (entry->bytes == bytes && memcmp(entry->key, key, bytes) == 0))
            return entry;
    }
    return NULL;
}

long kv_serve_store(uint64_t operation, uint64_t bytes, uint64_t w2, uint64_t w3, badge_t badge)
{
    unsigned char *message = ipc_get_msg(badge)->data;

    (void)w2, (void)w3;
    if (!is_valid(operation, bytes))
        return -EINVAL;
    struct entry *entry = find(message, bytes);
    if (operation == KV_QUERY) {
        if (!entry || !entry->bytes)
            return -ENOENT;
        memcpy(message + bytes, entry->value, bytes);
        return 0;
    }
    if (!entry)
        return -ENOSPC;
    if (!entry->bytes)
        memcpy(entry->key, message, bytes);
    memcpy(entry->value, message + bytes, bytes);
    entry->bytes = bytes;
    return 0;
}

/* XOR with a xorshift stream: it costs what a light cipher would, and protects nothing. */
static void apply_stream(unsigned char *to, const unsigned char *from, size_t bytes)
{
    uint64_t stream = GOLDEN_RATIO;

    for (size_t at = 0; at < bytes; at += sizeof(stream)) {
        stream ^= stream << 13;
        stream ^= stream >> 7;
        stream ^= stream << 17;
        uint64_t word = word_at(from + at) ^ stream;
        memcpy(to + at, &word, sizeof(word));
    }
}

long kv_serve_cipher(const ipc_struct_t *store, uint64_t operation, uint64_t bytes, badge_t badge)
{
    unsigned char *plain = ipc_get_msg(badge)->data;
    unsigned char *encrypted = ipc_endpoint_msg(store->endpoint)->data;

    if (!is_valid(operation, bytes))
        return -EINVAL;
    memcpy(encrypted, plain, bytes);
    if (operation == KV_INSERT)
        apply_stream(encrypted + bytes, plain + bytes, bytes);
    long result = ipc_call_words(store, operation, bytes, 0, 0);
    if (operation == KV_QUERY && result == 0)
        apply_stream(plain + bytes, encrypted + bytes, bytes);
    return result;
}
