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

static void *user_address(struct cap_group *group, const void *pointer, bool to_write)
{
    uint64_t entry = user_page(group, pointer, to_write);

    return entry ? user_byte(entry, pointer) : NULL;
}

static size_t rest_of_page(const void *pointer, size_t size)
{
    return MIN(size, PAGE_BYTES - (uintptr_t)pointer % PAGE_BYTES);
}

long user_check(struct cap_group *group, const void *pointer, size_t size, bool to_write)
{
    const char *start = pointer;

    for (size_t done = 0; done < size; done += rest_of_page(start + done, size - done))
        if (!user_address(group, start + done, to_write))
            return -EFAULT;
    return 0;
}

long copy_in(struct cap_group *group, void *to, const void *from, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        const char *source = user_address(group, (const char *)from + done, false);
        if (!source)
            return -EFAULT;
        part = rest_of_page(source, size - done);
        memcpy((char *)to + done, source, part);
    }
    return 0;
}

long copy_out(struct cap_group *group, void *to, const void *from, size_t size)
{
    if (user_check(group, to, size, true))
        return -EFAULT;
    for (size_t done = 0, part; done < size; done += part) {
        char *target = user_address(group, (char *)to + done, true);
        part = rest_of_page(target, size - done);
        memcpy(target, (const char *)from + done, part);
    }
    return 0;
}
