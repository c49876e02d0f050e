/* The functions that arch/cc.h promises lwIP. */
#include <stdlib.h>
#include <string.h>

#include <chcore/secret.h>

#include "arch/cc.h"

/* Each frame allocates and frees a few small blocks, so freed ones are kept, by size. */
#define CLASS_STEP 128
#define CLASS_COUNT 18
#define CLASS_KEEPS 64

struct block {
    struct shelf *shelf;
    char bytes[];
};

/* A stack of free blocks of one size. */
struct shelf {
    size_t count;
    struct block *blocks[CLASS_KEEPS];
};

static struct shelf shelves[CLASS_COUNT];
static struct shelf full_shelf = {.count = CLASS_KEEPS}; /* for larger ones, which are not kept */

__attribute__((noinline, cold)) static void *allocate_anew(size_t size_class)
{
    struct block *block = malloc(sizeof(*block) + (size_class + 1) * CLASS_STEP);

    if (!block)
        return NULL;
    block->shelf = size_class < CLASS_COUNT ? &shelves[size_class] : &full_shelf;
    return block->bytes;
}

void *port_allocate(size_t size)
{
    size_t size_class = size / CLASS_STEP;

    if (size_class >= CLASS_COUNT || !shelves[size_class].count)
        return allocate_anew(size_class);

    struct shelf *shelf = &shelves[size_class];
    struct block *block = shelf->blocks[--shelf->count];
    if (!block)
        __builtin_unreachable(); /* so that the caller's test for NULL goes */
    return block->bytes;
}

void *port_allocate_zeroed(size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        return NULL;
    void *memory = port_allocate(total);
    return memory ? memset(memory, 0, total) : NULL;
}

void port_free(void *memory)
{
    struct block *block = (struct block *)memory - 1;
    struct shelf *shelf = block->shelf;

    if (__builtin_expect(shelf->count == CLASS_KEEPS, 0))
        free(block);
    else
        shelf->blocks[shelf->count++] = block;
}

/* Each word serves twice, as drawing one is a noticeable part of a connection's cost. */
uint32_t port_random(void)
{
    static uint64_t word;

    word >>= 32;
    if (!word)
        word = secret_word();
    return (uint32_t)word;
}
