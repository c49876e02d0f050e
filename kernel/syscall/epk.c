/* Memory domains within a process. libc keeps their numbers, and does most switches by itself. */
#include <object/epk.h>
#include <place/move.h>
#include <syscall/syscall.h>

/* xor %eax, %eax; vmfunc; mov %esi, %eax; xor %ecx, %ecx; xor %edx, %edx; wrpkru; ret */
static const uint8_t switch_code[] = {0x31, 0xc0, 0x0f, 0x01, 0xd4, 0x89, 0xf0, 0x31,
                                      0xc9, 0x31, 0xd2, 0x0f, 0x01, 0xef, 0xc3};

/* The code is the kernel's to give, so that a program that only links libc's part stays clean. */
struct next sys_epk_start(void)
{
    struct cap_group *group = caller();
    struct vmspace *vmspace = group->vmspace;

    if (group->epk)
        return answer(group->epk->has_pool);
    if (group->place.kind->is_keyed || !(read_cr(4) & CR4_PKE) ||
        place_kinds[PLACEMENT_SHARED].refused)
        return answer(-ENOTSUP);
    vmspace_rekey(vmspace, 0, REKEY_AT_ONCE); /* the other keys are the domains' from now on */
    if (vmspace->rekeyed_to < SLOT_BYTES)
        return REPEAT_CALL;
    pause_process(group);
    OR_ANSWER(epk_start(group));
    vmspace->found_at[FORBIDDEN_WRPKRU] = group->base + SLOT_SYSCALL + SYSCALL_PAGE_EPK_KEYS;
    place_move(group, PLACEMENT_USER, &(struct migration_cost){0}); /* which ends its bridges */
    memcpy(group->syscall_page + SYSCALL_PAGE_EPK_VIEW, switch_code, sizeof(switch_code));
    space_changed(group->place.space);
    return answer(group->epk->has_pool);
}

long sys_epk_map(uint32_t domain, uintptr_t address, size_t size, uint32_t flags)
{
    struct cap_group *group = caller();
    uintptr_t start = epk_address(group->base, domain);

    if (!group->epk || domain >= EPK_DOMAINS || (flags & ~(VM_READ | VM_WRITE)) ||
        (address && address - start >= EPK_DOMAIN_BYTES))
        return -EINVAL;
    if (size > EPK_DOMAIN_BYTES)
        return -ENOMEM;
    TRY(epk_open_group(group, domain / EPK_KEYS));
    struct vmspace *memory = group->epk->memory[domain / EPK_KEYS];
    struct map_request request = {address ?: vmspace_gap_from(memory, start, size), size,
                                  .flags = flags};
    return request.address - start + size > EPK_DOMAIN_BYTES ? -ENOMEM
                                                             : vmspace_map(memory, &request, NULL);
}

struct next sys_epk_unmap(uintptr_t address, size_t size)
{
    struct cap_group *group = caller();
    uint32_t domain = epk_domain_at(group->base, address);

    if (!group->epk || domain >= EPK_DOMAINS || size > EPK_DOMAIN_BYTES ||
        epk_domain_at(group->base, address + size - 1) != domain)
        return answer(-EINVAL);
    pause_process(group);
    for (uint32_t index = 0; index < MAX_THREADS; index++)
        epk_unmix(group, index); /* they may lead to a table that is about to go */
    struct vmspace *memory = group->epk->memory[domain / EPK_KEYS];
    long left = memory ? vmspace_unmap_some(memory, address, size) : 0;
    if (left <= 0)
        return answer(left);
    this_cpu->thread->words[0] = ALIGN_UP(address + size, PAGE_BYTES) - (size_t)left;
    this_cpu->thread->words[1] = (size_t)left;
    return REPEAT_CALL;
}

long sys_epk_claim(uint32_t domain)
{
    if (!caller()->epk || domain >= EPK_DOMAINS)
        return -EINVAL;
    for_each_thread(thread)
        if (epk_rights(caller(), thread->index, domain))
            return -EBUSY;
    return epk_open_group(caller(), domain / EPK_KEYS);
}

long sys_epk_mix(void)
{
    return caller()->epk ? epk_begin_mixing(caller(), this_cpu->thread->index) : -EINVAL;
}

long sys_epk_set_key(uintptr_t address, size_t size, uint32_t key)
{
    struct vmspace *vmspace = caller()->vmspace;
    const struct region *region = vmspace_region(vmspace, address);

    if (!caller()->epk || key >= KEY_COUNT || size > LARGE_PAGE_BYTES || !region || region->pmo ||
        size > region->end - address ||
        region->flags != (VM_READ | VM_WRITE | VM_MAY_WRITE | VM_SMALL_PAGES))
        return -EINVAL;
    TRY(user_check(caller(), (void *)address, size, true));
    pause_process(caller());
    space_changed(vmspace->space);
    for (uintptr_t page = ALIGN_DOWN(address, PAGE_BYTES); page < address + size;
         page += PAGE_BYTES) {
        uint64_t *entry = table_make(vmspace->table, LEVEL_SLOT, page, LEVEL_PAGE, PREPAID, NULL);
        *entry = (*entry & ~PTE_KEY) | (uint64_t)key << PTE_KEY_SHIFT;
    }
    return 0;
}
