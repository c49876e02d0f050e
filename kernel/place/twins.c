#include <object/thread.h>
#include <place/twins.h>

_Static_assert(sizeof(struct code_twin) == 2 * PAGE_BYTES, "bytes and notes are a page each");

static uintptr_t spare_page(const struct cap_group *group, uint32_t twin)
{
    return group->base + SLOT_TWINS + twin * sizeof(struct code_twin);
}

static const struct twin_notes *notes_of(const struct cap_group *group, uint32_t twin)
{
    return entry_frame(vmspace_lookup(group->vmspace, spare_page(group, twin) + PAGE_BYTES));
}

/* The loaded version has been scanned with its neighbours, so it speaks for seams that are alike.
 */
static bool is_fit_for_gates(const uint8_t *twin, const uint8_t *loaded)
{
    const size_t last = PAGE_BYTES - SCAN_SEAM_BYTES;
    enum forbidden kind;

    for (size_t at = 0; (at = scan_find(twin, PAGE_BYTES, at, &kind)) < PAGE_BYTES; at++)
        if (BREAKS_RING_3_GATES >> kind & 1)
            return false;
    return !memcmp(twin, loaded, SCAN_SEAM_BYTES) &&
           !memcmp(twin + last, loaded + last, SCAN_SEAM_BYTES);
}

long twins_add(struct cap_group *group, const struct code_twin *twin)
{
    struct vmspace *vmspace = group->vmspace;
    uint32_t count = group->twin_count;
    uint32_t page = twin->notes.page;
    uintptr_t spare = spare_page(group, count);

    /* A late twin, or a second for one page, would take its unscanned bytes into the domain. */
    if (group->state != PROCESS_NEW || group->runs_twins)
        return -EBUSY;
    if (count == MAX_TWINS || (count && page <= notes_of(group, count - 1)->page) ||
        page % PAGE_BYTES || !vmspace_is_code(vmspace, group->base + page) ||
        twin->notes.resume_count > TWIN_RESUMES)
        return -EINVAL;
    for (size_t at = 0; at < sizeof(*twin); at += PAGE_BYTES) {
        void *frame = vmspace_new_page(vmspace, vmspace->account, spare + at, VM_READ);
        if (!frame) {
            vmspace_drop(vmspace, spare, sizeof(*twin));
            return -ENOMEM;
        }
        memcpy(frame, (const char *)twin + at, PAGE_BYTES);
    }
    vmspace->is_sealed = true; /* later code would be scanned against the wrong neighbour */
    vmspace->has_unclean_twin |=
        !is_fit_for_gates(twin->bytes, entry_frame(vmspace_lookup(vmspace, group->base + page)));
    group->twin_count++;
    return 0;
}

/* Both pages are mapped, so nothing is allocated. The first lies in a region, which pays for it. */
static void exchange_frames(struct vmspace *vmspace, uintptr_t one, uintptr_t other)
{
    uint64_t *a = table_make(vmspace->table, LEVEL_SLOT, one, LEVEL_PAGE, PREPAID, NULL);
    uint64_t *b = table_make(vmspace->table, LEVEL_SLOT, other, LEVEL_PAGE, PREPAID, NULL);
    uint64_t difference = (*a ^ *b) & PTE_ADDRESS;

    *a ^= difference;
    *b ^= difference;
    frame_recharge(entry_frame(*a), PREPAID);
    frame_recharge(entry_frame(*b), vmspace->account);
}

/* A false note gains nothing: the thread could have jumped there by itself. */
void twins_resume(const struct cap_group *group, struct thread *thread)
{
    enum placement placement = group->runs_twins ? PLACEMENT_USER : PLACEMENT_KERNEL;
    uintptr_t offset = thread->frame.iret.rip - group->base;

    for (uint32_t twin = 0; offset < SLOT_IMAGE_END && twin < group->twin_count; twin++) {
        const struct twin_notes *notes = notes_of(group, twin);
        uintptr_t at = offset - notes->page;
        for (uint32_t i = 0; at < PAGE_BYTES && i < notes->resume_count; i++)
            if (notes->resumes[i].placement == placement && notes->resumes[i].from == at)
                thread->frame.iret.rip = group->base + notes->resumes[i].to;
    }
}

void twins_follow_place(struct cap_group *group)
{
    if (!group->twin_count || group->runs_twins == !group->place.kind->is_keyed)
        return;
    group->runs_twins = !group->place.kind->is_keyed;
    for (uint32_t twin = 0; twin < group->twin_count; twin++)
        exchange_frames(group->vmspace, group->base + notes_of(group, twin)->page,
                        spare_page(group, twin));
    for_each_thread(thread)
        if (thread->has_frame)
            twins_resume(group, thread);
    space_changed(group->place.space);
}
