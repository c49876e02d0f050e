/*
 * Tells AddressSanitizer which frames and heap blocks are free, so that it sees a use of either.
 * Both allocators clear what they hand out, and are compiled to call clear_for_use for that.
 */

#include "machine.h"

#include <mm/buddy.h>

#define SMALLEST_BLOCK 64

void __real_buddy_free(struct buddy *buddy, uint32_t number, unsigned order);
void __real_heap_free(void *memory);

void *clear_for_use(void *to, int byte, size_t size)
{
    __asan_unpoison_memory_region(to, size);
    return memset(to, byte, size);
}

void __wrap_buddy_free(struct buddy *buddy, uint32_t number, unsigned order)
{
    __asan_poison_memory_region(virtual_of((uint64_t)number * PAGE_BYTES), PAGE_BYTES << order);
    __real_buddy_free(buddy, number, order);
}

/* The first word of a free block is the heap's own link. */
void __wrap_heap_free(void *memory)
{
    __asan_poison_memory_region((void **)memory + 1, SMALLEST_BLOCK - sizeof(void *));
    __real_heap_free(memory);
}
