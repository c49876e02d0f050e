/* Vmspaces and pmos. */
#include <syscall/syscall.h>

static long lookup_vmspace(cap_t cap, struct vmspace **vmspace)
{
    TRY(lookup(cap, &vmspace_type, RIGHT_WRITE, vmspace));
    return (*vmspace)->space ? 0 : -ESRCH;
}

long sys_vmspace_map(cap_t vmspace, const struct map_request *request)
{
    struct vmspace *target;
    struct map_request copy;
    struct pmo *pmo = NULL;

    TRY(lookup_vmspace(vmspace, &target));
    TRY(copy_in(caller(), &copy, request, sizeof(copy)));
    if (copy.flags & VM_EXECUTE)
        return -EPERM;
    if (copy.pmo != PMO_ANONYMOUS)
        TRY(lookup(copy.pmo, &pmo_type,
                   RIGHT_READ | (copy.flags & (VM_WRITE | VM_MAY_WRITE) ? RIGHT_WRITE : 0), &pmo));
    return vmspace_map(target, &copy, pmo);
}

struct next sys_vmspace_unmap(cap_t vmspace, uintptr_t address, size_t size)
{
    struct vmspace *target;

    OR_ANSWER(lookup_vmspace(vmspace, &target));
    pause_space(target->space);
    long left = vmspace_unmap_some(target, address, size);
    if (left <= 0)
        return answer(left);
    this_cpu->thread->words[1] = ALIGN_UP(address + size, PAGE_BYTES) - (size_t)left;
    this_cpu->thread->words[2] = (size_t)left;
    return REPEAT_CALL;
}

static void read_from_caller(void *to, const void *source, size_t offset, size_t size)
{
    copy_in(caller(), to, (const char *)source + offset, size);
}

long sys_vmspace_load(cap_t vmspace, const struct load_request *request)
{
    struct vmspace *target;
    struct load_request copy;

    TRY(lookup_vmspace(vmspace, &target));
    TRY(copy_in(caller(), &copy, request, sizeof(copy)));
    if (copy.size > VMSPACE_LOAD_MAX)
        return -EINVAL;
    TRY(user_check(caller(), copy.source, copy.size, false));
    return vmspace_load(target, &copy, read_from_caller);
}

long sys_pmo_create(size_t size)
{
    if (!size)
        return -EINVAL;
    struct pmo *pmo =
        size <= SLOT_BYTES ? pmo_create(caller()->vmspace, ALIGN_UP(size, PAGE_BYTES)) : NULL;
    return pmo ? cap_install(&caller()->caps, pmo, RIGHT_READ | RIGHT_WRITE) : -ENOMEM;
}

long sys_pmo_size(cap_t pmo)
{
    struct pmo *target;

    TRY(lookup(pmo, &pmo_type, 0, &target));
    return (long)target->size;
}

long sys_memory_refuse(uint32_t request)
{
    struct account *account = account_of(caller());
    uint32_t left = account->refuse_in;

    account->refuse_in = request;
    return left;
}
