#include <mm/heap.h>
#include <mm/page_table.h>
#include <mm/pmo.h>
#include <mm/vmspace.h>

static bool free_some_frames(struct chore *chore)
{
    struct pmo *pmo = container_of(chore, struct pmo, freeing);

    return !pmo->payer || table_unmap_some(pmo->frames, &pmo->payer->account, &pmo->pages_freed);
}

static void free_the_rest(struct chore *chore)
{
    struct pmo *pmo = container_of(chore, struct pmo, freeing);

    if (pmo->payer) {
        account_unpromise(&pmo->payer->account, pmo->size / PAGE_BYTES - pmo->pages_freed);
        object_put(pmo->payer);
    }
    if (pmo->frames)
        frame_put(pmo->frames);
    if (pmo->owns_range)
        frame_put(virtual_of(pmo->fixed_address));
    heap_free(pmo);
}

static void destroy(struct object *object)
{
    struct pmo *pmo = (struct pmo *)object;

    pmo->freeing = (struct chore){.step = free_some_frames, .finish = free_the_rest};
    chore_start(&pmo->freeing);
}

const struct object_type pmo_type = {.destroy = destroy};

struct pmo *pmo_create_fixed(uint64_t physical, size_t size)
{
    static uint64_t next_name = 1ul << 63; /* above every address in a slot */
    struct pmo *pmo = heap_alloc(sizeof(*pmo));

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
    if (!account_promise(&payer->account, size / PAGE_BYTES))
        return NULL;
    struct pmo *pmo = pmo_create_fixed(0, size);
    if (pmo)
        pmo->frames = frame_alloc(0);
    if (pmo && pmo->frames) {
        pmo->payer = object_get(payer);
        return pmo;
    }
    if (pmo)
        object_put(pmo);
    account_unpromise(&payer->account, size / PAGE_BYTES);
    return NULL;
}

struct pmo *pmo_create_contiguous(size_t size)
{
    unsigned order = 0;

    while ((size_t)PAGE_BYTES << order < size)
        order++;
    void *block = frame_alloc(order);
    struct pmo *pmo = block ? pmo_create_fixed(physical_of(block), size) : NULL;
    if (pmo)
        pmo->owns_range = true;
    else if (block)
        frame_put(block);
    return pmo;
}

uint64_t pmo_page(struct pmo *pmo, size_t offset)
{
    if (!pmo->payer)
        return pmo->fixed_address + offset;

    struct account *account = &pmo->payer->account;
    uint64_t *entry = table_make(pmo->frames, LEVEL_SLOT, offset, LEVEL_PAGE, account);
    if (!entry)
        return 0;
    if (!*entry)
        *entry = physical_of(frame_alloc_promised(account, 0)) | PTE_LEAF | PTE_OWNED;
    return *entry & PTE_ADDRESS;
}
