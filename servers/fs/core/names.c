#include "names.h"

#include <stdlib.h>

#define FIRST_CAPACITY 64
#define MULTIPLIER 0x9e3779b97f4a7c15

static inline uint64_t mix(uint64_t hash, uint32_t word)
{
    hash = (hash ^ word) * MULTIPLIER;
    return hash << 29 | hash >> 35;
}

uint32_t names_hash(const struct volume *volume, uint32_t directory, struct name name)
{
    /* Clients never learn the id, so they cannot choose names that collide. */
    uint64_t hash = (volume->super.id ^ directory ^ (uint64_t)name.length << 32) * MULTIPLIER;
    uint32_t word = 0;

    /*
     * Four bytes at a time, and the last four may overlap those before. With eight, a change of a
     * word's top bit could be undone by the next.
     */
    for (size_t i = 0; i + sizeof(word) < name.length; i += sizeof(word)) {
        memcpy(&word, name.text + i, sizeof(word));
        hash = mix(hash, word);
    }
    if (name.length >= sizeof(word)) {
        memcpy(&word, name.text + name.length - sizeof(word), sizeof(word));
    } else {
        for (size_t i = 0; i < name.length; i++)
            word = word << 8 | (unsigned char)name.text[i];
    }
    hash = mix(hash, word);
    return (uint32_t)(hash * MULTIPLIER >> 32);
}

void names_add(struct names *names, struct name_slot slot)
{
    uint32_t step = 0;

    while (names_probe(names, slot.hash, step)->directory)
        step++;
    *names_probe(names, slot.hash, step) = slot;
    names->count++;
}

int names_reserve(struct names *names)
{
    if (names->count < names->capacity / 2)
        return 0;

    struct names larger = {.capacity = names->capacity ? 2 * names->capacity : FIRST_CAPACITY};
    larger.slots = calloc(larger.capacity, sizeof(*larger.slots));
    if (!larger.slots)
        return -ENOMEM;
    for (uint32_t i = 0; i < names->capacity; i++) {
        if (names->slots[i].directory)
            names_add(&larger, names->slots[i]);
    }
    free(names->slots);
    *names = larger;
    return 0;
}

void names_remove(struct names *names, struct name_slot slot)
{
    uint32_t mask = names->capacity - 1;
    uint32_t gap = slot.hash & mask;

    while (names->slots[gap].directory != slot.directory || names->slots[gap].offset != slot.offset)
        gap = (gap + 1) & mask;
    /* Later slots move back where they can, so that no search ends early at the gap. */
    for (uint32_t at = (gap + 1) & mask; names->slots[at].directory; at = (at + 1) & mask) {
        if (((at - names->slots[at].hash) & mask) >= ((at - gap) & mask)) {
            names->slots[gap] = names->slots[at];
            gap = at;
        }
    }
    names->slots[gap].directory = 0;
    names->count--;
}
