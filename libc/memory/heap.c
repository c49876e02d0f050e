/*
 * An arena is a run of blocks and then an end marker, which is a used block of size 0 that holds
 * the arena's size. Two free blocks are never neighbours.
 */
#include "heap.h"

struct heap_block {
    size_t previous_size; /* only if PREVIOUS_FREE; otherwise that block's last bytes */
    size_t tag;           /* the size, and flags */
    union {
        struct heap_block *next; /* a used block's memory starts here */
        size_t arena_size;
    };
    struct heap_block **link; /* what points to this block */
};

enum {
    USED = 1,
    PREVIOUS_FREE = 2,
    FLAGS = HEAP_ALIGNMENT - 1,
};

#define MIN_BLOCK sizeof(struct heap_block)
#define HEADER offsetof(struct heap_block, next)
#define OVERHEAD sizeof(size_t)
#define PAGE 4096
#define MAX_REQUEST ((size_t)1 << 38)
#define EXACT_SHIFT 9      /* each size below 512 has a bin of its own */
#define SUBDIVISION_BITS 3 /* above that, each power of two has eight */
#define GROWTH_DIVISOR 16
#define MAX_SPARE_BYTES 0x80000

static size_t round_up(size_t size, size_t unit)
{
    return (size + unit - 1) & ~(unit - 1);
}

static size_t size_of(const struct heap_block *block)
{
    return block->tag & ~(size_t)FLAGS;
}

static struct heap_block *block_at(const void *base, ptrdiff_t offset)
{
    return (struct heap_block *)((const char *)base + offset);
}

static struct heap_block *block_of(const void *memory)
{
    return block_at(memory, -(ptrdiff_t)HEADER);
}

static struct heap_block *after(const struct heap_block *block)
{
    return block_at(block, (ptrdiff_t)size_of(block));
}

static size_t block_size_for(size_t size)
{
    size = round_up(size + OVERHEAD, HEAP_ALIGNMENT);
    return size < MIN_BLOCK ? MIN_BLOCK : size;
}

static unsigned bin_of(size_t size)
{
    if (size < 1 << EXACT_SHIFT)
        return size / HEAP_ALIGNMENT;

    unsigned power = 63 - __builtin_clzl(size);
    unsigned step = (size >> (power - SUBDIVISION_BITS)) & ((1 << SUBDIVISION_BITS) - 1);
    unsigned bin =
        (1 << EXACT_SHIFT) / HEAP_ALIGNMENT + ((power - EXACT_SHIFT) << SUBDIVISION_BITS) + step;
    return bin < HEAP_BINS ? bin : HEAP_BINS - 1;
}

/* Tags `block` as free and lists it. The block before it is in use. */
static inline void list(struct heap *heap, struct heap_block *block, size_t size)
{
    unsigned bin = bin_of(size);

    block->tag = size;
    after(block)->previous_size = size;
    after(block)->tag |= PREVIOUS_FREE;
    block->next = heap->bins[bin];
    block->link = &heap->bins[bin];
    if (block->next)
        block->next->link = &block->next;
    heap->bins[bin] = block;
    heap->occupied[bin / 64] |= 1UL << bin % 64;
}

/* The bin's bit stays until a search finds the bin empty. */
static inline void unlist(struct heap_block *block)
{
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
}

static struct heap_block *find(struct heap *heap, size_t size)
{
    unsigned bin = bin_of(size);
    struct heap_block *block = heap->bins[bin];

    if (block && size_of(block) >= size)
        return block;
    /* Any block of a higher bin fits. */
    for (bin++; bin < HEAP_BINS;) {
        uint64_t higher = heap->occupied[bin / 64] >> bin % 64;
        if (!higher) {
            bin = (bin | 63) + 1;
            continue;
        }
        bin += __builtin_ctzl(higher);
        if (heap->bins[bin])
            return heap->bins[bin];
        heap->occupied[bin / 64] &= ~(1UL << bin % 64);
    }
    return NULL;
}

/* Tags `block`, which is unlisted and followed by a used one, as used; lists what is left over. */
static inline void use(struct heap *heap, struct heap_block *block, size_t available, size_t size)
{
    if (available - size < MIN_BLOCK) {
        size = available;
        block_at(block, (ptrdiff_t)size)->tag &= ~(size_t)PREVIOUS_FREE;
    } else {
        list(heap, block_at(block, (ptrdiff_t)size), available - size);
    }
    block->tag = size | USED | (block->tag & PREVIOUS_FREE);
}

static void *map_arena(struct heap *heap, size_t size)
{
    return heap->source ? heap->source->map(heap, size) : heap_map(size);
}

static struct heap_block *allocate_in_new_arena(struct heap *heap, size_t size)
{
    size_t least = round_up(size + MIN_BLOCK, PAGE);
    size_t divisor = heap->source ? heap->source->growth_divisor : GROWTH_DIVISOR;
    size_t arena_size = round_up(heap->mapped / divisor + 1,
                                 heap->source ? heap->source->least_arena : HEAP_ARENA_BYTES);
    struct heap_block *block = NULL;

    /* When memory is short, settle for less. */
    for (; arena_size > least; arena_size = round_up(arena_size / 4, PAGE)) {
        block = map_arena(heap, arena_size);
        if (block)
            break;
    }
    if (!block) {
        arena_size = least;
        block = map_arena(heap, arena_size);
        if (!block)
            return NULL;
    }

    size_t available = arena_size - MIN_BLOCK;
    struct heap_block *end = block_at(block, (ptrdiff_t)available);

    heap->mapped += arena_size;
    end->tag = USED;
    end->arena_size = arena_size;
    /* Nothing else may settle in the last page of a large block's arena, and so pin all of it. */
    use(heap, block, available, arena_size == least && size >= HEAP_ARENA_BYTES ? available : size);
    return block;
}

void *heap_allocate(struct heap *heap, size_t size, bool *zeroed)
{
    if (size > MAX_REQUEST)
        return NULL;
    size = block_size_for(size);

    struct heap_block *block = find(heap, size);
    if (zeroed)
        *zeroed = !block;
    if (!block) {
        block = allocate_in_new_arena(heap, size);
        return block ? &block->next : NULL;
    }
    if (block == heap->spare)
        heap->spare = NULL;
    unlist(block);
    use(heap, block, size_of(block), size);
    return &block->next;
}

void *heap_allocate_aligned(struct heap *heap, size_t alignment, size_t size)
{
    if (alignment <= HEAP_ALIGNMENT)
        return heap_allocate(heap, size, NULL);
    if (alignment > MAX_REQUEST || size > MAX_REQUEST)
        return NULL;

    char *memory = heap_allocate(heap, block_size_for(size) + alignment + MIN_BLOCK, NULL);
    if (!memory)
        return NULL;

    size_t gap = round_up((uintptr_t)memory + MIN_BLOCK, alignment) - (uintptr_t)memory;
    struct heap_block *block = block_of(memory);

    block_of(memory + gap)->tag = (size_of(block) - gap) | USED;
    list(heap, block, gap);
    heap_resize(heap, memory + gap, size);
    return memory + gap;
}

bool heap_free(struct heap *heap, void *memory)
{
    struct heap_block *block = block_of(memory);
    size_t size = size_of(block);

    if ((uintptr_t)memory % HEAP_ALIGNMENT || !(block->tag & USED) || size < MIN_BLOCK ||
        after(block)->tag & PREVIOUS_FREE)
        return false;

    struct heap_block *next = after(block);
    if (!(next->tag & USED)) {
        unlist(next);
        size += size_of(next);
        next = after(next);
    }
    if (block->tag & PREVIOUS_FREE) {
        block->tag = 0; /* so that a second free is noticed */
        size += block->previous_size;
        block = block_at(block, -(ptrdiff_t)block->previous_size);
        unlist(block);
    }
    if (!size_of(next) && next->arena_size == size + MIN_BLOCK) {
        if (heap->spare || next->arena_size > MAX_SPARE_BYTES) {
            heap->mapped -= next->arena_size;
            (heap->source ? heap->source->unmap : heap_unmap)(block, next->arena_size);
            return true;
        }
        heap->spare = block;
    }
    list(heap, block, size);
    return true;
}

bool heap_resize(struct heap *heap, void *memory, size_t size)
{
    if (size > MAX_REQUEST)
        return false;
    size = block_size_for(size);

    struct heap_block *block = block_of(memory);
    struct heap_block *next = after(block);
    size_t available = size_of(block) + (next->tag & USED ? 0 : size_of(next));

    if (size > available)
        return false;
    if (!(next->tag & USED))
        unlist(next);
    use(heap, block, available, size);
    return true;
}

size_t heap_usable_size(const void *memory)
{
    return size_of(block_of(memory)) - OVERHEAD;
}
