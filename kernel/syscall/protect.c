/* Changing what a process may do with its own mappings. No code is made or changed here. */
#include <syscall/syscall.h>

#define RIGHTS (VM_READ | VM_WRITE)

static struct region *region_after(const struct vmspace *vmspace, const struct region *region)
{
    struct region *next = container_of(region->in_vmspace.next, struct region, in_vmspace);

    return region->in_vmspace.next != &vmspace->regions && next->start == region->end ? next : NULL;
}

/* The range must be mapped throughout. Gives how many pages must be promised to it first. */
static long check(const struct vmspace *vmspace, uintptr_t start, uintptr_t end, uint32_t flags)
{
    size_t needed = 0;

    for (const struct region *region = vmspace_region(vmspace, start); region;
         region = region_after(vmspace, region)) {
        if ((region->flags & VM_EXECUTE && flags != VM_UNCHANGED) ||
            (flags & VM_WRITE && !(region->flags & VM_MAY_WRITE)))
            return -EACCES;
        uintptr_t from = MAX(start, region->start), to = MIN(end, region->end);
        if (flags && region->flags & VM_RESERVED)
            needed += (to - from) / PAGE_BYTES + tables_spanned(from, to);
        if (end <= region->end)
            return (long)needed;
    }
    return -ENOMEM;
}

static long change_regions(struct vmspace *vmspace, uintptr_t start, uintptr_t end, uint32_t flags)
{
    long needed = check(vmspace, start, end, flags);

    TRY(needed);
    if (!vmspace_cut_at(vmspace, start) || !vmspace_cut_at(vmspace, end) ||
        (needed && !account_allows(vmspace->account, RESOURCE_PROMISED, (size_t)needed)))
        return -ENOMEM;
    for (struct region *region = vmspace_region(vmspace, start); region && region->start < end;
         region = region_after(vmspace, region))
        vmspace_reshape(vmspace, region, region->start, region->end,
                        (region->flags & ~(RIGHTS | (flags ? VM_RESERVED : 0))) | flags);

    /* Or a program that protects page after page would run out of regions. */
    struct region *next,
        *region = vmspace_region(vmspace, start - 1) ?: vmspace_region(vmspace, start);
    while (region->end <= end && (next = region_after(vmspace, region))) {
        if (next->flags != region->flags || next->pmo != region->pmo ||
            (next->pmo && next->offset != region->offset + (region->end - region->start))) {
            region = next;
            continue;
        }
        vmspace_reshape(vmspace, region, region->start, next->end, region->flags);
        vmspace_remove_region(vmspace, next);
    }
    return 0;
}

/* The regions change at once, and their entries follow a piece at a time. */
struct next sys_vmspace_protect(uintptr_t address, size_t size, uint32_t flags, size_t done)
{
    struct vmspace *vmspace = caller()->vmspace;
    uintptr_t end = address + size;
    const struct region *region = NULL;
    int level;

    if (!IS_ALIGNED(address | size, PAGE_BYTES) || !size ||
        (flags & ~RIGHTS && flags != VM_UNCHANGED) || done >= size)
        return answer(-EINVAL);
    if (size > SLOT_BYTES || !vmspace_holds(vmspace, address) || !vmspace_holds(vmspace, end))
        return answer(-ENOMEM);
    if (flags == VM_UNCHANGED)
        return answer(MIN(check(vmspace, address, end, flags), 0));
    pause_process(caller());
    space_changed(vmspace->space);
    if (!done)
        OR_ANSWER(change_regions(vmspace, address, end, flags ? flags | VM_READ : 0));

    uintptr_t at = address + done;
    for (size_t limit = table_work + CHORE_BUDGET; at < end && table_work++ < limit;) {
        uint64_t *entry = table_next(vmspace->table, &at, &level);
        if (*entry && (!region || at >= region->end))
            region = vmspace_region(vmspace, at);
        if (*entry && region)
            vmspace_apply_rights(vmspace, region, entry);
        at = ALIGN_DOWN(at, level_bytes(level)) + level_bytes(level);
    }
    this_cpu->thread->words[3] = at - address;
    return at < end ? REPEAT_CALL : answer(0);
}
