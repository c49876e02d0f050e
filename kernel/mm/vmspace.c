#include <arch/power.h>
#include <mm/heap.h>
#include <mm/vmspace.h>

/* Deeper descendants stand beside their parents, so that no walk up the accounts is long. */
#define DEEPEST_ACCOUNT 6

#define TABLES_FOR_A_PAGE 2

static void destroy_account(void *object)
{
    struct account *parent = ((struct account *)object)->parent;

    heap_free(object);
    object_put(parent);
}

static const struct object_type account_type = {.destroy = destroy_account};

static void destroy(void *object)
{
    struct vmspace *vmspace = object;

    vmspace->space = NULL;
    while (!vmspace_clear_some(vmspace)) /* a process that ran has been emptied already */
        continue;
    object_put(vmspace->account); /* the vmspace's own slab still holds it */
    heap_free(vmspace);
}

const struct object_type vmspace_type = {.destroy = destroy};

struct vmspace *vmspace_create(uintptr_t base, struct account *parent)
{
    if (parent->depth == DEEPEST_ACCOUNT)
        parent = parent->parent;
    struct account *account = heap_alloc(parent, sizeof(*account));
    if (!account)
        return NULL;
    *account = (struct account){
        {&account_type, 1}, object_get(parent), .rank = parent->rank, .depth = parent->depth + 1};
    struct vmspace *vmspace = heap_alloc(account, sizeof(*vmspace));
    if (!vmspace) {
        object_put(account);
        return NULL;
    }

    object_init(&vmspace->object, &vmspace_type);
    list_init(&vmspace->regions);
    vmspace->account = account;
    vmspace->base = base;
    vmspace->rekeyed_to = SLOT_BYTES;
    vmspace->table = frame_alloc(account, 0);
    if (!vmspace->table) {
        object_put(vmspace);
        return NULL;
    }
    return vmspace;
}

bool vmspace_clear_some(struct vmspace *vmspace)
{
    assert(!vmspace->space);
    if (!list_is_empty(&vmspace->regions)) {
        struct region *region = container_of(vmspace->regions.next, struct region, in_vmspace);
        vmspace_trim_region(vmspace, region, piece_end(region->start));
        return false;
    }
    if (vmspace->table && !table_unmap_some(vmspace->table, &vmspace->resident))
        return false;
    if (vmspace->table)
        space_retire_table(vmspace->table);
    vmspace->table = NULL;
    return true;
}

size_t vmspace_rekey(struct vmspace *vmspace, unsigned key, size_t most)
{
    struct rekey job = {key, key == vmspace->key ? vmspace->rekeyed_to : 0, most, 0};

    if (job.from < SLOT_BYTES && table_rekey(vmspace->table, LEVEL_SLOT, 0, &job))
        job.from = SLOT_BYTES;
    vmspace->key = key;
    vmspace->rekeyed_to = job.from;
    return job.changed;
}

uint64_t vmspace_leaf_bits(const struct vmspace *vmspace, uint32_t flags)
{
    /* Code is under key 0, so a domain can run its gates and not read their tokens. */
    if (flags & VM_EXECUTE)
        return PTE_LEAF | PTE_USER;
    return (flags & (VM_READ | VM_WRITE) ? PTE_LEAF : PTE_LEAF & ~PTE_PRESENT) | PTE_USER |
           PTE_NO_EXECUTE | (flags & VM_WRITE ? PTE_WRITE : 0) |
           (uint64_t)vmspace->key << PTE_KEY_SHIFT;
}

void vmspace_apply_rights(const struct vmspace *vmspace, const struct region *region,
                          uint64_t *entry)
{
    uint64_t granted = entry_is_shared(*entry) ? PTE_PRESENT : PTE_PRESENT | PTE_WRITE;

    *entry = (*entry & ~(PTE_PRESENT | PTE_WRITE)) |
             (vmspace_leaf_bits(vmspace, region->flags) & granted);
}

bool vmspace_put_page(struct vmspace *vmspace, struct account *payer, uintptr_t address,
                      void *frame, uint32_t flags)
{
    if (!account_allows(payer, RESOURCE_FRAMES, TABLES_FOR_A_PAGE))
        return false;
    uint64_t *entry =
        table_make(vmspace->table, LEVEL_SLOT, address, LEVEL_PAGE, payer, &vmspace->resident);

    frame_get(frame);
    vmspace->resident++;
    *entry = physical_of(frame) | vmspace_leaf_bits(vmspace, flags) | PTE_OWNED;
    return true;
}

void *vmspace_new_page(struct vmspace *vmspace, struct account *payer, uintptr_t address,
                       uint32_t flags)
{
    void *frame = frame_alloc(payer, 0);

    if (!frame)
        return NULL;
    bool is_mapped = vmspace_put_page(vmspace, payer, address, frame, flags);
    frame_put(frame);
    return is_mapped ? frame : NULL;
}

void vmspace_adopt_table(struct vmspace *vmspace, uintptr_t address, int level)
{
    uint64_t *table = vmspace->table;

    for (int above = LEVEL_SLOT; table && above > LEVEL_PAGE && above != level; above--) {
        uint64_t entry = table[table_index(address, above)];
        table = entry ? entry_frame(entry) : NULL;
    }
    if (table)
        frame_recharge(table, vmspace->account);
}

void vmspace_drop(struct vmspace *vmspace, uintptr_t start, size_t size)
{
    if (vmspace->space)
        space_changed(vmspace->space);
    table_unmap(vmspace->table, LEVEL_SLOT, start, start + size, &vmspace->resident);
}
