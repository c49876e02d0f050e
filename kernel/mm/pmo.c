#include <mm/heap.h>
#include <mm/page_table.h>
#include <mm/pmo.h>
#include <mm/vmspace.h>

static size_t promise_for(size_t size)
{
    return size / PAGE_BYTES + tables_spanned(0, size);
}

static bool free_some_frames(struct chore *chore)
{
    struct pmo *pmo = container_of(chore, struct pmo, freeing);

    return !pmo->payer || table_unmap_some(pmo->frames, &pmo->payer->resident);
}

static void free_the_rest(struct chore *chore)
{
    struct pmo *pmo = container_of(chore, struct pmo, freeing);

    if (pmo->payer) {
        account_add(pmo->payer->account, RESOURCE_PROMISED, -(long)promise_for(pmo->size));
        object_put(pmo->payer);
    }
    frame_put(pmo->frames);
    if (pmo->owns_range)
        frame_put(virtual_of(pmo->fixed_address));
    heap_free(pmo);
}

static void destroy(void *object)
{
    struct pmo *pmo = object;

    pmo->freeing = (struct chore){.step = free_some_frames, .finish = free_the_rest};
    chore_start(&pmo->freeing);
}

const struct object_type pmo_type = {.destroy = destroy};

struct pmo *pmo_create_fixed(struct account *payer, uint64_t physical, size_t size)
{
    static uint64_t next_name = 1ul << 63; /* above every address in a slot */
    struct pmo *pmo = heap_alloc(payer, sizeof(*pmo));

    if (!pmo)
        return NULL;
    object_init(&pmo->object, &pmo_type);
    pmo->size = size;
    pmo->name = next_name;
    pmo->fixed_address = physical;
    next_name += size;
    return pmo;
}

struct pmo *pmo_create(struct vmspace *payer, size_t size)
{
    struct pmo *pmo = pmo_create_fixed(payer->account, 0, size);

    if (!pmo)
        return NULL;
    pmo->frames = frame_alloc(payer->account, 0);
    if (!pmo->frames || !account_allows(payer->account, RESOURCE_PROMISED, promise_for(size))) {
        object_put(pmo);
        return NULL;
    }
    account_add(payer->account, RESOURCE_PROMISED, (long)promise_for(size));
    pmo->payer = object_get(payer);
    return pmo;
}

struct pmo *pmo_create_contiguous(struct account *payer, size_t size)
{
    void *block = heap_alloc(payer, size); /* which is whole frames, for this size */
    struct pmo *pmo = block ? pmo_create_fixed(payer, physical_of(block), size) : NULL;

    if (pmo)
        pmo->owns_range = true;
    else
        frame_put(block);
    return pmo;
}

uint64_t pmo_page(struct pmo *pmo, size_t offset)
{
    if (!pmo->payer)
        return pmo->fixed_address + offset;

    size_t *resident = &pmo->payer->resident;
    uint64_t *entry = table_make(pmo->frames, LEVEL_SLOT, offset, LEVEL_PAGE, PREPAID, resident);
    if (!*entry) {
        *entry = physical_of(frame_take(PREPAID, 0)) | PTE_LEAF | PTE_OWNED;
        ++*resident;
    }
    return *entry & PTE_ADDRESS;
}
