#include <object/area.h>
#include <object/epk.h>
#include <object/user_memory.h>

bool (*user_unshare)(struct cap_group *group, uintptr_t address);

long user_fill(struct cap_group *group, uintptr_t address)
{
    if (!vmspace_holds(group->vmspace, address))
        return epk_page(group, address) ? 0 : -EFAULT;
    uint64_t entry = vmspace_lookup(group->vmspace, address);
    if (entry)
        return entry & PTE_PRESENT ? 0 : -EFAULT; /* another CPU was first, or it has no access */
    if (area_holds(group, address))
        return area_fill(group, address);

    const struct region *region = vmspace_region(group->vmspace, address);
    if (!region || !(region->flags & (VM_READ | VM_WRITE)))
        return -EFAULT;
    vmspace_fill(group->vmspace, region, address);
    return 0;
}

uint64_t user_page(struct cap_group *group, const void *pointer, bool to_write)
{
    uintptr_t address = (uintptr_t)pointer;

    uint64_t entry = vmspace_holds(group->vmspace, address)
                         ? vmspace_lookup(group->vmspace, address)
                         : epk_page(group, address);

    if (!entry && user_fill(group, address) == 0)
        entry = vmspace_lookup(group->vmspace, address);
    if (to_write && !(entry & PTE_WRITE) && user_unshare && user_unshare(group, address))
        entry = vmspace_lookup(group->vmspace, address);
    /* Neither code, which may hold a token, nor a device's registers. */
    if ((entry & (PTE_PRESENT | PTE_NO_EXECUTE | PTE_UNCACHED)) != (PTE_PRESENT | PTE_NO_EXECUTE) ||
        (to_write && !(entry & PTE_WRITE)))
        return 0;
    return entry;
}

/* Goes over the range page by page, and copies it to or from `ours` unless that is NULL. */
static long visit(struct cap_group *group, const char *theirs, char *ours, size_t size,
                  bool to_write)
{
    for (size_t done = 0, part; done < size; done += part) {
        uint64_t entry = user_page(group, theirs + done, to_write);
        if (!entry)
            return -EFAULT;
        char *bytes = user_byte(entry, theirs + done);
        part = MIN(size - done, PAGE_BYTES - (uintptr_t)bytes % PAGE_BYTES);
        if (ours)
            memcpy(to_write ? bytes : ours + done, to_write ? ours + done : bytes, part);
    }
    return 0;
}

long user_check(struct cap_group *group, const void *pointer, size_t size, bool to_write)
{
    return visit(group, pointer, NULL, size, to_write);
}

long copy_in(struct cap_group *group, void *to, const void *from, size_t size)
{
    return visit(group, from, to, size, false);
}

long copy_out(struct cap_group *group, void *to, const void *from, size_t size)
{
    return user_check(group, to, size, true) ?: visit(group, to, (char *)from, size, true);
}
