#include "space.h"

#include <stdlib.h>

#include "cache.h"
#include "log.h"

#define WORDS_PER_BLOCK (DISK_BITS_PER_BLOCK / SPACE_WORD_BITS)

static uint64_t bit_of(uint32_t block)
{
    return (uint64_t)1 << block % SPACE_WORD_BITS;
}

void space_start(struct volume *volume)
{
    struct space *space = &volume->space;
    uint32_t bitmap_blocks = disk_bitmap_blocks(volume->super.blocks);

    space->taken = calloc(bitmap_blocks, DISK_BLOCK);
    space->held = calloc(bitmap_blocks, DISK_BLOCK);
    if (!space->taken || !space->held)
        volume_fail(volume, VOLUME_NO_MEMORY);
    space->free = volume->super.blocks;
    for (uint32_t block = 0; block < volume->data_at; block++)
        space_claim(volume, block);
}

void space_free(struct volume *volume)
{
    free(volume->space.taken);
    free(volume->space.held);
}

bool space_claim(struct volume *volume, uint32_t block)
{
    uint64_t *word = &volume->space.taken[block / SPACE_WORD_BITS];

    if (*word & bit_of(block))
        return false;
    *word |= bit_of(block);
    volume->space.free--;
    return true;
}

void space_compare(struct volume *volume)
{
    for (uint32_t i = 0; i < disk_bitmap_blocks(volume->super.blocks); i++) {
        cache_make_room(volume);

        const uint64_t *words = (const uint64_t *)cache_get(volume, volume->bitmap_at + i)->bytes;
        const uint64_t *taken = volume->space.taken + (size_t)i * WORDS_PER_BLOCK;
        for (uint32_t word = 0; word < WORDS_PER_BLOCK; word++) {
            if (words[word] == taken[word])
                continue;
            unsigned block = i * DISK_BITS_PER_BLOCK + word * SPACE_WORD_BITS +
                             __builtin_ctzll(words[word] ^ taken[word]);
            volume_fail(volume, "corrupt: block %u is %s", block,
                        taken[word] & bit_of(block) ? "in use but marked free"
                                                    : "marked in use but belongs to nothing");
        }
    }
}

static void record(struct volume *volume, uint32_t block, bool in_use)
{
    struct buffer *buffer = cache_get(volume, volume->bitmap_at + block / DISK_BITS_PER_BLOCK);
    uint64_t *word = (uint64_t *)buffer->bytes + block / SPACE_WORD_BITS % WORDS_PER_BLOCK;

    if (!(*word & bit_of(block)) != in_use)
        volume_fail(volume, "corrupt: the bitmap is wrong about block %u", (unsigned)block);
    *word ^= bit_of(block);
    log_change_field(volume, buffer, word);
}

uint32_t space_allocate(struct volume *volume)
{
    struct space *space = &volume->space;

    while (space->taken[space->first_open] == UINT64_MAX)
        space->first_open++;

    uint32_t block =
        space->first_open * SPACE_WORD_BITS + __builtin_ctzll(~space->taken[space->first_open]);
    space_claim(volume, block);
    record(volume, block, true);
    return block;
}

void space_give_back(struct volume *volume, uint32_t block)
{
    struct space *space = &volume->space;
    uint32_t word = block / SPACE_WORD_BITS;

    if (block >= volume->super.blocks || block < volume->data_at ||
        !(space->taken[word] & ~space->held[word] & bit_of(block)))
        volume_fail(volume, "corrupt: a file has block %u, which is not its own", (unsigned)block);
    record(volume, block, false);
    cache_drop(volume, block);
    if (!space->held_count || word < space->first_held)
        space->first_held = word;
    if (!space->held_count || word > space->last_held)
        space->last_held = word;
    space->held[word] |= bit_of(block);
    space->held_count++;
}

void space_release_held(struct volume *volume)
{
    struct space *space = &volume->space;

    if (!space->held_count)
        return;
    for (uint32_t word = space->first_held; word <= space->last_held; word++) {
        space->taken[word] &= ~space->held[word];
        space->held[word] = 0;
    }
    space->first_open = least(space->first_open, space->first_held);
    space->free += space->held_count;
    space->held_count = 0;
}
