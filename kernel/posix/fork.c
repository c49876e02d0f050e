/*
 * Making a process a copy of another. procmgr does so for a client, on that client's own thread.
 *
 * The copy is made a piece at a time, while the parent's other threads run. One that writes to a
 * page that has been shared waits until the end, so the child sees memory as it is at that moment.
 */
#include <gate.h>
#include <object/area.h>
#include <object/user_memory.h>
#include <posix/fork.h>
#include <sched/next.h>
#include <sched/pause.h>

#define PAGE_COPY_WORK 16

static void share_page(struct vmspace *to, const struct region *region, uintptr_t at,
                       uint64_t *entry)
{
    *entry &= ~PTE_WRITE;
    frame_get(entry_frame(*entry));
    *table_make(to->table, LEVEL_SLOT, at, LEVEL_PAGE, PREPAID, &to->resident) =
        (*entry & (PTE_ADDRESS | PTE_OWNED)) | vmspace_leaf_bits(to, region->flags & ~VM_WRITE);
    to->resident++;
}

static long copy_page(struct vmspace *to, const struct vmspace *from, uintptr_t at, uint32_t flags)
{
    void *frame = vmspace_new_page(to, to->account, at, flags);

    if (frame)
        memcpy(frame, entry_frame(vmspace_lookup(from, at)), PAGE_BYTES);
    table_work += PAGE_COPY_WORK;
    return frame ? 0 : -ENOMEM;
}

/* Gives a present entry of a private region a frame of its own, with the contents of `source`. */
static void replace_frame(uint64_t *entry, const void *source)
{
    void *frame = memcpy(frame_take(PREPAID, 0), source, PAGE_BYTES);

    frame_put(entry_frame(*entry));
    *entry = (*entry & ~PTE_ADDRESS) | physical_of(frame);
}

static bool unshare(struct cap_group *group, uintptr_t address)
{
    const struct region *region = vmspace_region(group->vmspace, address);
    int level;

    if (!region || !(region->flags & VM_WRITE) || !vmspace_lookup(group->vmspace, address))
        return false;
    uint64_t *entry = table_next(group->vmspace->table, &address, &level);
    if (entry_is_shared(*entry)) {
        pause_process(group);
        space_changed(group->place.space);
        replace_frame(entry, entry_frame(*entry));
    }
    /* No flush is needed to grant more: a CPU that has the old entry faults, and comes here. */
    vmspace_apply_rights(group->vmspace, region, entry);
    return true;
}

/* Every stack, and all else of the forking thread's but its record and its buffers. */
static bool is_inherited(const struct cap_group *child, uintptr_t at)
{
    uintptr_t offset = at % AREA_BYTES;

    return at - child->base - SLOT_FORKED_THREADS < SLOT_MAPPINGS - SLOT_FORKED_THREADS &&
           (offset < AREA_RECORD ||
            (at - offset == child->forked_area && offset != AREA_RECORD &&
             offset - AREA_BUFFERS >= (uintptr_t)MAX_ENDPOINTS * IPC_BUFFER_BYTES));
}

/* The child has no code yet that a key could be trusted with, so it is marked as unclean. */
static long begin(struct cap_group *child, struct cap_group *parent)
{
    uint32_t index = this_cpu->thread->index;
    struct vmspace *to = child->vmspace;
    struct region *region;

    if (to->region_count || to->is_sealed)
        return -EBUSY;
    if (parent->epk)
        return -ENOTSUP;
    child->forked_stack = parent->records[index]->stack;
    child->forked_area = area_base(parent, index);
    to->is_sealed = child->runs_twins = true;
    memset(to->found_at, 0xff, sizeof(to->found_at));
    space_set_slot(to->space, child->base, NULL);
    space_set_slot(to->space, child->base = to->base = parent->base, to->table);
    gate_write_keep_state(child->uses = parent->uses, child->syscall_page);

    list_for_each(region, &parent->vmspace->regions, in_vmspace)
        if (!region->pmo || !(region->pmo->is_device || region->pmo->owns_range))
            TRY(vmspace_add_region(to, &to->regions, region));
    user_unshare = unshare;
    to->copied_to = to->base;
    parent->vmspace->copies_under_way++;
    return 0;
}

static long copy_some(struct cap_group *child, struct vmspace *from)
{
    struct vmspace *to = child->vmspace;
    const struct region *region = NULL;
    int level;

    for (size_t limit = table_work + CHORE_BUDGET; table_work++ < limit;) {
        uintptr_t at = to->copied_to;
        if (!vmspace_holds(to, at))
            break;
        uint64_t *entry = table_next(from->table, &at, &level);
        to->copied_to = ALIGN_DOWN(at, level_bytes(level)) + level_bytes(level);
        if (!(*entry & PTE_OWNED))
            continue;
        if (!region || at >= region->end) {
            region = vmspace_region(to, at);
            table_work += to->region_count / PAGE_COPY_WORK;
        }
        if (level != LEVEL_PAGE) { /* only small pages are shared, so a write copies little */
            table_make(from->table, LEVEL_SLOT, at, LEVEL_PAGE, PREPAID, &from->resident);
            to->copied_to = at;
        } else if (is_inherited(child, at)) {
            TRY(copy_page(to, from, at, VM_READ | VM_WRITE));
        } else if (region && !region->pmo && !(region->flags & VM_RESERVED)) {
            share_page(to, region, at, entry);
        }
    }
    return 0;
}

/* All at once, since a migration of the parent exchanges them. */
static long finish(struct cap_group *child, const struct cap_group *parent)
{
    const struct vmspace *from = parent->vmspace;
    struct vmspace *to = child->vmspace;
    int level;

    for (uint32_t twin = 0; twin < parent->twin_count; twin++) {
        uintptr_t spare = to->base + SLOT_TWINS + twin * sizeof(struct code_twin);
        const struct twin_notes *notes = entry_frame(vmspace_lookup(from, spare + PAGE_BYTES));
        uintptr_t page = to->base + notes->page;
        TRY(copy_page(to, from, spare, VM_READ));
        TRY(copy_page(to, from, spare + PAGE_BYTES, VM_READ));
        replace_frame(table_next(to->table, &page, &level),
                      entry_frame(vmspace_lookup(from, page)));
    }
    to->has_unclean_twin = from->has_unclean_twin;
    child->twin_count = parent->twin_count;
    child->runs_twins = parent->runs_twins;
    memcpy(to->found_at, from->found_at, sizeof(to->found_at));
    return 0;
}

long fork_copy_some(struct cap_group *child, struct cap_group *parent)
{
    struct vmspace *to = child->vmspace;

    if (!to->copied_to)
        TRY(begin(child, parent));
    if (child->base != parent->base)
        return -EBUSY;
    pause_process(parent);
    space_changed(parent->place.space);
    long error = copy_some(child, parent->vmspace);
    if (!error && vmspace_holds(to, to->copied_to))
        return 1;
    to->copied_to = 0;
    parent->vmspace->copies_under_way--;
    return error ?: finish(child, parent);
}

bool fork_takes_fault(struct cap_group *group, uintptr_t address, uint64_t error)
{
    if ((error & (FAULT_WRITE | FAULT_KEY)) != FAULT_WRITE)
        return false;
    if (!group->vmspace->copies_under_way)
        return unshare(group, address);
    ask_to_schedule();
    return true;
}
