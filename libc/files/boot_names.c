#include "files/boot_names.h"

#include <string.h>

#include <chcore/lock.h>

#include "base/fork.h"

#define SLOT_BITS 5
#define NAME_BYTES 120
#define WORD_BYTES sizeof(uint64_t)
#define GOLDEN_RATIO_64 0x9e3779b97f4a7c15ULL

/* Unused while `length` is 0. */
static struct slot {
    uint32_t length;
    uint32_t node;
    char name[NAME_BYTES];
} slots[1 << SLOT_BITS];

static struct lock lock ZEROED_BY_FORK;

static inline uint64_t word_at(const char *bytes)
{
    uint64_t word;

    memcpy(&word, bytes, sizeof(word));
    return word;
}

static inline bool fits(size_t length)
{
    return length >= WORD_BYTES && length <= NAME_BYTES;
}

/* Paths differ most at their ends. */
static inline struct slot *slot_of(const char *path, size_t length)
{
    return &slots[(word_at(path + length - WORD_BYTES) + length) * GOLDEN_RATIO_64 >>
                  (64 - SLOT_BITS)];
}

static inline bool holds(const struct slot *slot, const char *path, size_t length)
{
    const char *name = slot->name;
    size_t last = length - WORD_BYTES;

    if (slot->length != length)
        return false;
    for (size_t at = 0; at < last; at += WORD_BYTES) {
        if (word_at(name + at) != word_at(path + at))
            return false;
    }
    return word_at(name + last) == word_at(path + last);
}

int boot_names_find(const char *path)
{
    size_t length = strlen(path);

    if (!fits(length))
        return -1;
    const struct slot *slot = slot_of(path, length);
    lock_acquire(&lock);
    int node = holds(slot, path, length) ? (int)slot->node : -1;
    lock_release(&lock);
    return node;
}

void boot_names_add(const char *path, uint32_t node)
{
    size_t length = strlen(path);

    if (!fits(length))
        return;
    struct slot *slot = slot_of(path, length);
    lock_acquire(&lock);
    slot->length = (uint32_t)length;
    slot->node = node;
    memcpy(slot->name, path, length);
    lock_release(&lock);
}
