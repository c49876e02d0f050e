/* Regions: what a process has asked to have mapped, and filling them on first touch. */
#include <mm/heap.h>
#include <mm/vmspace.h>

#define KNOWN_FLAGS (VM_READ | VM_WRITE | VM_EXECUTE | VM_SMALL_PAGES | VM_MAY_WRITE)

struct region *vmspace_region(const struct vmspace *vmspace, uintptr_t address)
{
    struct region *region;

    list_for_each(region, &vmspace->regions, in_vmspace)
        if (address < region->end)
            return address >= region->start ? region : NULL;
    return NULL;
}

static bool lies_within(uintptr_t offset, size_t size, uintptr_t start, uintptr_t end)
{
    return offset >= start && offset <= end && size <= end - offset;
}

static bool is_valid_range(const struct vmspace *vmspace, uintptr_t start, size_t size)
{
    uintptr_t offset = start - vmspace->base;

    return size && IS_ALIGNED(start, PAGE_BYTES) &&
           (lies_within(offset, size, SLOT_IMAGE, SLOT_IMAGE_END) ||
            lies_within(offset, size, SLOT_MAPPINGS, SLOT_MAPPINGS_END));
}

uintptr_t vmspace_gap_from(const struct vmspace *vmspace, uintptr_t start, size_t size)
{
    size_t alignment = size >= LARGE_PAGE_BYTES ? LARGE_PAGE_BYTES : PAGE_BYTES;
    struct region *region;

    list_for_each(region, &vmspace->regions, in_vmspace) {
        if (region->start >= start + size + PAGE_BYTES)
            break;
        start = MAX(start, ALIGN_UP(region->end + PAGE_BYTES, alignment));
    }
    return start;
}

/* Where a region for this range goes in the list, or NULL if the range is not free. */
static struct list *find_position(struct vmspace *vmspace, uintptr_t start, uintptr_t end)
{
    struct region *region;

    list_for_each(region, &vmspace->regions, in_vmspace)
        if (start < region->end)
            return end <= region->start ? &region->in_vmspace : NULL;
    return &vmspace->regions;
}

/* A region is promised all that touching it can take, and is charged the same for all its life. */
static long promise_for(const struct region *region)
{
    size_t pages = region->pmo ? 0 : (region->end - region->start) / PAGE_BYTES;

    return region->flags & VM_RESERVED ? 0
                                       : (long)(pages + tables_spanned(region->start, region->end));
}

void vmspace_reshape(struct vmspace *vmspace, struct region *region, uintptr_t start, uintptr_t end,
                     uint32_t flags)
{
    long before = promise_for(region);

    region->offset += start - region->start;
    region->start = start;
    region->end = end;
    region->flags = flags;
    account_add(vmspace->account, RESOURCE_PROMISED, promise_for(region) - before);
}

static struct region *insert(struct vmspace *vmspace, struct list *position,
                             const struct region *model)
{
    struct region *region =
        vmspace->region_count < MAX_REGIONS ? heap_alloc(vmspace->account, sizeof(*region)) : NULL;

    if (!region)
        return NULL;
    *region = *model;
    if (region->pmo)
        object_get(region->pmo);
    list_insert_before(position, &region->in_vmspace);
    vmspace->region_count++;
    account_add(vmspace->account, RESOURCE_PROMISED, promise_for(region));
    return region;
}

long vmspace_add_region(struct vmspace *vmspace, struct list *position, const struct region *model)
{
    bool is_allowed =
        account_allows(vmspace->account, RESOURCE_PROMISED, (size_t)promise_for(model));

    return is_allowed && insert(vmspace, position, model) ? 0 : -ENOMEM;
}

void vmspace_remove_region(struct vmspace *vmspace, struct region *region)
{
    account_add(vmspace->account, RESOURCE_PROMISED, -promise_for(region));
    if (region->pmo)
        object_put(region->pmo);
    list_remove(&region->in_vmspace);
    vmspace->region_count--;
    heap_free(region);
}

long vmspace_map(struct vmspace *vmspace, const struct map_request *request, struct pmo *pmo)
{
    if (request->size > SLOT_BYTES)
        return -ENOMEM;
    size_t size = ALIGN_UP(request->size, PAGE_BYTES);
    if (!size || (request->flags & ~KNOWN_FLAGS))
        return -EINVAL;
    if (pmo && (!IS_ALIGNED(request->offset, PAGE_BYTES) ||
                !lies_within(request->offset, size, 0, pmo->size)))
        return -EINVAL;

    uintptr_t start =
        request->address ?: vmspace_gap_from(vmspace, vmspace->base + SLOT_MAPPINGS, size);
    if (!is_valid_range(vmspace, start, size))
        return request->address ? -EINVAL : -ENOMEM;
    struct list *position = find_position(vmspace, start, start + size);
    if (!position)
        return -EEXIST;

    struct region model = {.start = start, start + size, pmo, request->offset, request->flags};
    if (model.flags & VM_WRITE)
        model.flags |= VM_READ | VM_MAY_WRITE;
    if (!pmo)
        model.flags |= VM_MAY_WRITE | (model.flags & (VM_READ | VM_EXECUTE) ? 0 : VM_RESERVED);
    return vmspace_add_region(vmspace, position, &model) ?: (long)start;
}

void vmspace_trim_region(struct vmspace *vmspace, struct region *region, uintptr_t end)
{
    vmspace_drop(vmspace, region->start, MIN(end, region->end) - region->start);
    if (end < region->end)
        vmspace_reshape(vmspace, region, end, region->end, region->flags);
    else
        vmspace_remove_region(vmspace, region);
}

/* Makes sure that no large page lies across `address`. */
static void cut_pages_at(struct vmspace *vmspace, uintptr_t address)
{
    if (!IS_ALIGNED(address, LARGE_PAGE_BYTES) && vmspace_lookup(vmspace, address))
        table_make(vmspace->table, LEVEL_SLOT, address, LEVEL_PAGE, PREPAID, &vmspace->resident);
}

/*
 * Both halves of a region are promised the tables that they share. That is judged as a request for
 * frames, so a program whose promises fail can still unmap.
 */
bool vmspace_cut_at(struct vmspace *vmspace, uintptr_t address)
{
    struct region *region = vmspace_region(vmspace, address);

    if (!region || region->start == address)
        return true;
    if (!account_allows(vmspace->account, RESOURCE_FRAMES, tables_spanned(address, address + 1)))
        return false;
    struct region *tail = insert(vmspace, region->in_vmspace.next, region);
    if (!tail)
        return false;
    vmspace_reshape(vmspace, tail, address, tail->end, tail->flags);
    vmspace_reshape(vmspace, region, region->start, address, region->flags);
    cut_pages_at(vmspace, address);
    return true;
}

long vmspace_unmap_some(struct vmspace *vmspace, uintptr_t start, size_t size)
{
    struct region *region;

    if (!is_valid_range(vmspace, start, size))
        return -EINVAL;
    uintptr_t end = ALIGN_UP(start + size, PAGE_BYTES);
    list_for_each(region, &vmspace->regions, in_vmspace)
        if (region->start < end && start < region->end && (region->flags & VM_EXECUTE))
            return -EPERM;
    if (!vmspace_cut_at(vmspace, start))
        return -ENOMEM;
    cut_pages_at(vmspace, end);

    /* What is left for later needs no further cut, so it cannot fail. */
    size_t limit = table_work + CHORE_BUDGET;
    list_for_each(region, &vmspace->regions, in_vmspace) {
        if (region->start < start)
            continue;
        uintptr_t last = MIN(end, region->end);
        for (uintptr_t at = region->start; at < last; at = piece_end(at)) {
            if (table_work >= limit)
                return (long)(end - at);
            vmspace_trim_region(vmspace, region, MIN(last, piece_end(at)));
        }
    }
    return 0;
}

static bool fill_large(struct vmspace *vmspace, const struct region *region, uintptr_t address)
{
    uintptr_t start = ALIGN_DOWN(address, LARGE_PAGE_BYTES);

    if (region->pmo || (region->flags & VM_SMALL_PAGES) || start < region->start ||
        start + LARGE_PAGE_BYTES > region->end)
        return false;
    uint64_t *entry =
        table_make(vmspace->table, LEVEL_SLOT, start, LEVEL_LARGE, PREPAID, &vmspace->resident);
    void *frame = *entry ? NULL : frame_take(PREPAID, LARGE_ORDER);
    if (!frame)
        return false;
    vmspace->resident += PAGES_PER_LARGE;
    *entry = physical_of(frame) | vmspace_leaf_bits(vmspace, region->flags) | PTE_OWNED | PTE_LARGE;
    return true;
}

void vmspace_fill(struct vmspace *vmspace, const struct region *region, uintptr_t address)
{
    /* While a fork reads the vmspace, a write to a new page must fault again, and wait. */
    if (!vmspace->copies_under_way && fill_large(vmspace, region, address))
        return;

    uintptr_t page = ALIGN_DOWN(address, PAGE_BYTES);
    uint64_t *entry =
        table_make(vmspace->table, LEVEL_SLOT, page, LEVEL_PAGE, PREPAID, &vmspace->resident);
    uint64_t frame = region->pmo ? pmo_page(region->pmo, page - region->start + region->offset)
                                 : physical_of(frame_take(PREPAID, 0)) | PTE_OWNED;
    if (region->pmo && region->pmo->is_device)
        frame |= PTE_UNCACHED;
    vmspace->resident += !region->pmo;
    *entry = (frame | vmspace_leaf_bits(vmspace, region->flags)) &
             ~(vmspace->copies_under_way ? PTE_WRITE : 0);
}
