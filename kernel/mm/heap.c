#include <lib/list.h>
#include <mm/frame.h>
#include <mm/heap.h>

#define SMALLEST 64 /* bytes; each of the HEAP_CLASSES doubles it */

/* The head of a page of equal blocks. So no block is page-aligned, and whole frames always are. */
struct slab {
    struct list in_class; /* while it has a free block */
    void *free_block;
    uint32_t used;
    uint32_t class;
};

static struct list *partial(struct account *payer, unsigned class)
{
    if (!payer->slabs[class].next)
        list_init(&payer->slabs[class]);
    return &payer->slabs[class];
}

static unsigned doublings(size_t from, size_t size)
{
    unsigned count = 0;

    while (from << count < size)
        count++;
    return count;
}

static void give_block(struct slab *slab, void *block)
{
    if (!slab->free_block)
        list_insert_before(partial(frame_payer(slab), slab->class), &slab->in_class);
    *(void **)block = slab->free_block;
    slab->free_block = block;
}

static bool grow(struct account *payer, unsigned class)
{
    size_t size = (size_t)SMALLEST << class;
    struct slab *slab = frame_alloc(payer, 0);

    if (!slab)
        return false;
    slab->class = class;
    for (size_t at = SMALLEST; at + size <= PAGE_BYTES; at += size)
        give_block(slab, (char *)slab + at);
    return true;
}

void *heap_alloc(struct account *payer, size_t size)
{
    unsigned class = doublings(SMALLEST, size);

    if (class >= HEAP_CLASSES)
        return frame_alloc(payer, doublings(PAGE_BYTES, size));
    if (list_is_empty(partial(payer, class)) && !grow(payer, class))
        return NULL;

    struct slab *slab = container_of(partial(payer, class)->next, struct slab, in_class);
    void *block = slab->free_block;
    slab->free_block = *(void **)block;
    slab->used++;
    if (!slab->free_block)
        list_remove(&slab->in_class);
    return memset(block, 0, size);
}

void heap_free(void *memory)
{
    struct slab *slab = (struct slab *)ALIGN_DOWN((uintptr_t)memory, PAGE_BYTES);

    if (slab != memory) {
        give_block(slab, memory);
        if (--slab->used)
            return;
        list_remove(&slab->in_class);
    }
    frame_put(slab);
}
