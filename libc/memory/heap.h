/*
 * The allocator behind malloc: boundary tags in arenas, with free blocks in lists by size, so that
 * allocating and freeing take constant time. An arena that becomes empty goes back to the system,
 * and a large block gets an arena to itself. It knows no system call and takes no lock.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HEAP_ALIGNMENT 16
#define HEAP_BINS 256
#define HEAP_ARENA_BYTES 0x40000 /* the least; arenas grow with the heap, to keep them few */

struct heap;

/* Where a heap gets its arenas, if not from heap_map and heap_unmap below. */
struct heap_source {
    void *(*map)(struct heap *heap, size_t size);
    void (*unmap)(void *arena, size_t size);
    size_t least_arena;    /* in place of HEAP_ARENA_BYTES */
    size_t growth_divisor; /* a new arena has at least this fraction of what the heap has */
};

/* All zero is an empty heap. */
struct heap {
    const struct heap_source *source;
    uint64_t occupied[HEAP_BINS / 64];
    struct heap_block *bins[HEAP_BINS];
    struct heap_block *spare; /* one small empty arena is kept, so that no loop maps and unmaps */
    size_t mapped;
};

/* For the user to supply: zeroed, page-aligned memory or NULL, and its return. */
void *heap_map(size_t size);
void heap_unmap(void *arena, size_t size);

/* NULL when out of memory. `zeroed`, if given, learns whether the block is known to be all zero. */
void *heap_allocate(struct heap *heap, size_t size, bool *zeroed);
/* `alignment` is a power of two. */
void *heap_allocate_aligned(struct heap *heap, size_t alignment, size_t size);

/* False, with nothing changed, if the block's tags show that it is not in use. */
bool heap_free(struct heap *heap, void *memory);

/* Makes the block hold `size` bytes where it is, or gives false and changes nothing. */
bool heap_resize(struct heap *heap, void *memory, size_t size);

size_t heap_usable_size(const void *memory);
