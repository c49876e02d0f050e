#include <mm/heap.h>
#include <mm/roots.h>
#include <object/area.h>
#include <object/epk.h>

static bool pool_is_taken;

static uint64_t *pool_root(uint32_t number)
{
    return view_roots + (size_t)(MAX_SPACES + number) * TABLE_ENTRIES;
}

static void link_slot(uint64_t *root, const struct vmspace *memory)
{
    root[memory->base >> SLOT_SHIFT] = physical_of(memory->table) | PTE_TABLE;
}

long epk_start(struct cap_group *group)
{
    struct epk *epk = group->epk = heap_alloc(account_of(group), sizeof(*epk));

    if (!epk)
        return -ENOMEM;
    epk->has_pool = view_roots && !pool_is_taken;
    pool_is_taken |= epk->has_pool;
    for (uint32_t number = 0; epk->has_pool && number < EPK_GROUPS; number++)
        link_slot(epk->roots[number] = pool_root(number), group->vmspace);
    return 0;
}

static uint64_t *root_of(struct cap_group *group, uint32_t number)
{
    uint64_t *root = group->epk->roots[number];

    if (!root && (root = frame_alloc(account_of(group), 0)) != NULL) {
        roots_fill_user(root);
        link_slot(root, group->vmspace);
        __atomic_store_n(&group->epk->roots[number], root, __ATOMIC_RELEASE);
    }
    return root;
}

long epk_open_group(struct cap_group *group, uint32_t number)
{
    struct vmspace **memory = &group->epk->memory[number];
    uintptr_t base = ALIGN_DOWN(epk_address(group->base, number * EPK_KEYS), SLOT_BYTES);
    uint64_t *root = root_of(group, number);

    if (!root || (!*memory && !(*memory = vmspace_create(base, account_of(group)))))
        return -ENOMEM;
    (*memory)->space = group->place.space;
    link_slot(root, *memory);
    return 0;
}

void epk_unmix(struct cap_group *group, uint32_t index)
{
    uint64_t *root = group->epk->roots[EPK_GROUPS + index];

    for (size_t slot = 1; root && slot <= MAX_PROCESSES; slot++) {
        if (!root[slot] || slot == group->base >> SLOT_SHIFT)
            continue;
        if (group->place.space)
            space_changed(group->place.space);
        frame_put(entry_frame(root[slot]));
        root[slot] = 0;
    }
}

long epk_begin_mixing(struct cap_group *group, uint32_t index)
{
    epk_unmix(group, index);
    return root_of(group, EPK_GROUPS + index) ? 0 : -ENOMEM;
}

/* A word of a thread's struct epk_thread, at a multiple of 4; 0 if it has never been touched. */
static uint32_t epk_thread_word(const struct cap_group *group, uint32_t index, size_t offset)
{
    uintptr_t address = area_base(group, index) + AREA_EPK + offset;
    uint64_t entry = vmspace_lookup(group->vmspace, address);

    return entry ? *(volatile uint32_t *)((char *)entry_frame(entry) + address % PAGE_BYTES) : 0;
}

uint32_t epk_rights(const struct cap_group *group, uint32_t index, uint32_t domain)
{
    size_t offset = offsetof(struct epk_thread, held) + domain;

    return (uint8_t)(epk_thread_word(group, index, ALIGN_DOWN(offset, 4)) >> offset % 4 * 8);
}

uint64_t epk_page(struct cap_group *group, uintptr_t address)
{
    if (!group->epk || !this_cpu->thread)
        return 0;
    uint32_t index = this_cpu->thread->index, domain = epk_domain_at(group->base, address);
    uint32_t rights = domain < EPK_DOMAINS ? epk_rights(group, index, domain) : 0;
    struct vmspace *memory = rights ? group->epk->memory[domain / EPK_KEYS] : NULL;
    const struct region *region = memory ? vmspace_region(memory, address) : NULL;
    uint64_t withheld = rights & VM_WRITE ? 0 : PTE_WRITE;

    if (!region || !(region->flags & (VM_READ | VM_WRITE)))
        return 0;
    memory->key = domain % EPK_KEYS + 1; /* for the page that is filled now */
    if (!vmspace_lookup(memory, address))
        vmspace_fill(memory, region, address);

    uint64_t *mixed = group->epk->roots[EPK_GROUPS + index];
    if (mixed && epk_thread_word(group, index, 0) == EPK_MIXED) {
        if (!mixed[address >> SLOT_SHIFT] && !account_allows(account_of(group), RESOURCE_FRAMES, 1))
            return 0;
        *table_make(mixed, LEVEL_ROOT, address, LEVEL_SLOT, account_of(group), &(size_t){0}) =
            memory->table[table_index(address, LEVEL_SLOT)] & ~withheld;
    }
    return vmspace_lookup(memory, address) & ~withheld;
}

uint64_t epk_root(const struct cap_group *group, uint32_t *view)
{
    uint32_t index = this_cpu->thread->index, number = epk_thread_word(group, index, 0) - 1;
    const uint64_t *root = number > EPK_GROUPS
                               ? NULL
                               : group->epk->roots[number == EPK_GROUPS ? number + index : number];

    if (number < EPK_GROUPS && group->epk->has_pool) {
        *view = number;
        return view_window + PAGE_BYTES;
    }
    return physical_of(root ?: group->place.space->root);
}

bool epk_clear_some(struct cap_group *group)
{
    struct epk *epk = group->epk;
    uint32_t number = epk->cleared;
    struct vmspace *memory = number < EPK_GROUPS ? epk->memory[number] : NULL;

    if (memory) {
        memory->space = NULL;
        if (!vmspace_clear_some(memory))
            return false;
        object_put(memory);
    }
    if (number >= EPK_GROUPS)
        epk_unmix(group, number - EPK_GROUPS);
    if (number < EPK_GROUPS && epk->has_pool)
        memset(epk->roots[number], 0, (MAX_PROCESSES + 1) * sizeof(uint64_t));
    else
        frame_put(epk->roots[number]);
    table_work++;
    if (++epk->cleared < ARRAY_LENGTH(epk->roots))
        return false;
    pool_is_taken &= !epk->has_pool;
    heap_free(epk);
    group->epk = NULL;
    return true;
}
