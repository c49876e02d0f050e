/*
 * Loading contents into a process. This is the only source of its code: the bytes are copied into
 * private frames that nothing else maps, so what the scanner saw is what will run.
 */
#include <mm/vmspace.h>

static const uint8_t *code_page(const struct vmspace *vmspace, uintptr_t address)
{
    uint64_t entry = vmspace_lookup(vmspace, address);

    return entry && !(entry & PTE_NO_EXECUTE) ? entry_frame(entry) : NULL;
}

bool vmspace_is_code(const struct vmspace *vmspace, uintptr_t address)
{
    return address - vmspace->base < SLOT_IMAGE_END && code_page(vmspace, address);
}

static void scan(struct vmspace *vmspace, uintptr_t address, const uint8_t *bytes, size_t size)
{
    enum forbidden kind;

    for (size_t at = 0; (at = scan_find(bytes, size, at, &kind)) < size; at++)
        if (!vmspace->found_at[kind] || address + at < vmspace->found_at[kind])
            vmspace->found_at[kind] = address + at;
}

uintptr_t vmspace_first_found(const struct vmspace *vmspace, uint32_t kinds, enum forbidden *kind)
{
    uintptr_t first = 0;

    for (enum forbidden each = 0; each < FORBIDDEN_KINDS; each++) {
        uintptr_t at = kinds >> each & 1 ? vmspace->found_at[each] : 0;
        if (at && (!first || at < first)) {
            first = at;
            *kind = each;
        }
    }
    return first;
}

/* An instruction can begin in one page and end in the next, whichever was loaded first. */
static void scan_seam(struct vmspace *vmspace, uintptr_t seam)
{
    const uint8_t *before = code_page(vmspace, seam - PAGE_BYTES);
    const uint8_t *after = code_page(vmspace, seam);
    uint8_t bytes[2 * SCAN_SEAM_BYTES];

    if (!before || !after)
        return;
    memcpy(bytes, before + PAGE_BYTES - SCAN_SEAM_BYTES, SCAN_SEAM_BYTES);
    memcpy(bytes + SCAN_SEAM_BYTES, after, SCAN_SEAM_BYTES);
    scan(vmspace, seam - SCAN_SEAM_BYTES, bytes, sizeof(bytes));
}

static void scan_region(struct vmspace *vmspace, const struct region *region)
{
    for (uintptr_t page = region->start; page < region->end; page += PAGE_BYTES) {
        scan_seam(vmspace, page);
        scan(vmspace, page, code_page(vmspace, page), PAGE_BYTES);
    }
    scan_seam(vmspace, region->end);
}

long vmspace_load(struct vmspace *vmspace, const struct load_request *request, load_reader *read)
{
    bool is_code = request->flags & VM_EXECUTE;
    struct map_request map = {
        .address = request->address,
        .size = request->size,
        .flags = request->flags | VM_SMALL_PAGES,
    };

    if (!request->address)
        return -EINVAL;
    if (is_code && (vmspace->is_sealed || (request->flags & VM_WRITE) ||
                    request->address - vmspace->base >= SLOT_IMAGE_END))
        return -EPERM;
    long error = vmspace_map(vmspace, &map, NULL);
    if (error < 0)
        return error;

    struct region *region = vmspace_region(vmspace, request->address);
    for (size_t done = 0; done < request->size; done += PAGE_BYTES) {
        vmspace_fill(vmspace, region, region->start + done);
        read(entry_frame(vmspace_lookup(vmspace, region->start + done)), request->source, done,
             MIN(request->size - done, PAGE_BYTES));
    }
    if (is_code)
        scan_region(vmspace, region);
    return 0;
}
