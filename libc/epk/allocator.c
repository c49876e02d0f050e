/* An allocator within a memory domain. Its lists lie in the domain too, beside what they list. */
#include <chcore/epk.h>
#include <chcore/lock.h>

#include "epk/domains.h"
#include "memory/heap.h"
#include "signal/fatal.h"

#define LEAST_ARENA PAGE_BYTES /* a process may have thousands of these heaps */
#define GROWTH_DIVISOR 4       /* so 2 GiB take fewer than a fifteenth of a group's mappings */

/*
 * It lies before each block's memory, where free and realloc look for a tag. They refuse this one,
 * and so never mix a domain's blocks with the ordinary heap's.
 */
struct no_tag {
    size_t zeros[HEAP_ALIGNMENT / sizeof(size_t)];
};

struct domain_heap {
    struct heap heap;
    struct lock lock;
    int id;
};

static void *map_in_domain(int id, size_t size)
{
    void *memory = domain_mmap(id, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);

    return memory == MAP_FAILED ? NULL : memory;
}

static void *map_arena(struct heap *heap, size_t size)
{
    return map_in_domain(((struct domain_heap *)heap)->id, size);
}

static void unmap_arena(void *arena, size_t size)
{
    domain_munmap(arena, size);
}

static struct domain_heap *heap_of(int id)
{
    static const struct heap_source source = {map_arena, unmap_arena, LEAST_ARENA, GROWTH_DIVISOR};
    struct domain_heap *found = __atomic_load_n(&domain_heaps[id], __ATOMIC_ACQUIRE);
    struct domain_heap *made = found ? NULL : map_in_domain(id, sizeof(*made));

    if (!made)
        return found;
    made->heap.source = &source;
    made->id = id;
    if (__atomic_compare_exchange_n(&domain_heaps[id], &found, made, false, __ATOMIC_RELEASE,
                                    __ATOMIC_ACQUIRE))
        return made;
    domain_munmap(made, sizeof(*made));
    return found;
}

void *domain_malloc(int id, size_t size)
{
    bool is_allocated = (unsigned)id < EPK_DOMAINS && __epk_domains[id].group;

    if (!is_allocated || !(epk_own()->held[id] & PROT_WRITE)) {
        errno = is_allocated ? EACCES : EINVAL;
        return NULL;
    }
    struct domain_heap *heap = heap_of(id);
    if (!heap)
        return NULL;
    lock_acquire(&heap->lock);
    struct no_tag *block =
        size < EPK_DOMAIN_BYTES ? heap_allocate(&heap->heap, sizeof(*block) + size, NULL) : NULL;
    lock_release(&heap->lock);
    if (!block) {
        errno = ENOMEM;
        return NULL;
    }
    *block = (struct no_tag){0};
    return block + 1;
}

void domain_free(void *memory)
{
    uint32_t id = epk_domain_at(slot_base(), (uintptr_t)memory);
    struct domain_heap *heap = id < EPK_DOMAINS ? domain_heaps[id] : NULL;

    if (!memory)
        return;
    if (!heap || !(epk_own()->held[id] & PROT_WRITE))
        libc_fatal("domain_free(): the block is not in a domain that this thread may write");
    lock_acquire(&heap->lock);
    bool freed = heap_free(&heap->heap, (struct no_tag *)memory - 1);
    lock_release(&heap->lock);
    if (!freed)
        libc_fatal("domain_free(): the block is not in use, or the heap is corrupt");
}
