/* A hash table with a fixed number of chains. */
#include "dictionary.h"

#define BUCKET_BITS 10
#define GOLDEN_RATIO_64 0x9e3779b97f4a7c15ULL

struct pair {
    struct pair *next;
    uint64_t key, value;
};

struct table {
    struct pair *buckets[1 << BUCKET_BITS];
    struct arena *arena;
};

static size_t bucket_of(uint64_t key)
{
    return key * GOLDEN_RATIO_64 >> (64 - BUCKET_BITS);
}

static void *create(struct arena *arena)
{
    struct table *table = arena_take(arena, sizeof(*table));

    if (table)
        table->arena = arena;
    return table;
}

static bool insert(void *structure, uint64_t key, uint64_t value)
{
    struct table *table = structure;
    struct pair *pair = arena_take(table->arena, sizeof(*pair));
    struct pair **bucket = &table->buckets[bucket_of(key)];

    if (!pair)
        return false;
    *pair = (struct pair){*bucket, key, value};
    *bucket = pair;
    return true;
}

static uint64_t find(const void *structure, uint64_t key)
{
    const struct pair *pair = ((const struct table *)structure)->buckets[bucket_of(key)];

    while (pair && pair->key != key)
        pair = pair->next;
    return pair ? pair->value : 0;
}

const struct dictionary hash_table = {create, insert, find};
