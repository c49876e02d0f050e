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
    union {
        size_t size_class;  /* while in use */
        struct block *next; /* while kept */
    };
    char bytes[];
};

static struct {
    struct block *first;
    size_t count;
} kept[CLASS_COUNT];

void *port_allocate(size_t size)
{
    size_t size_class = size / CLASS_STEP;
    struct block *block = size_class < CLASS_COUNT ? kept[size_class].first : NULL;

    if (block) {
        kept[size_class].first = block->next;
        kept[size_class].count--;
    } else {
        block = malloc(sizeof(*block) + (size_class + 1) * CLASS_STEP);
        if (!block)
            return NULL;
    }
    block->size_class = size_class;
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
    size_t size_class = block->size_class;

    if (size_class >= CLASS_COUNT || kept[size_class].count == CLASS_KEEPS) {
        free(block);
        return;
    }
    block->next = kept[size_class].first;
    kept[size_class].first = block;
    kept[size_class].count++;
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
