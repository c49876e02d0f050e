#include <arch/entry.h>
#include <gate.h>
#include <object/epk.h>
#include <sched/sched.h>
#include <trap/resume.h>

/* A frame may be forged, so nothing in it that could grant anything is taken as it is. */
static void make_safe(struct trap_frame *frame, uint64_t code, uint64_t stack, uint64_t flags)
{
    frame->iret.cs = code;
    frame->iret.ss = stack;
    frame->iret.rflags = (frame->iret.rflags & RFLAGS_HARMLESS) | RFLAGS_ONE | RFLAGS_IF | flags;
    if (!is_canonical(frame->iret.rip))
        frame->iret.rip = 0; /* to fault in the process, and not at the kernel's IRETQ */
    frame->vector = 0;
    frame->error = 0;
}

static void prepare_for_domain(void)
{
    this_cpu->events.domain_exits++;
    if (tlb_leave_for_domain(&this_cpu->tlb))
        tlb_forget_out_page();
}

/* Gates in ring 3 believe GS, which any domain and some other processes can set. */
static void tell_thread_to_gates(void)
{
    __asm__ volatile("listed_gs_%=: wrgsbase %0" : : "r"(this_cpu->index->thread_offset + GS_BIAS));
}

/* All the root tables of a process with memory domains share its space's tag. */
static uint64_t prepare_for_epk(const struct space *space)
{
    uint32_t view = EPK_GROUPS;
    uint64_t root = epk_root(space->members[0], &view);

    if (view < EPK_GROUPS) {
        this_cpu->events.view_changes++;
        exit_change_view(view);
    }
    if (this_cpu->epk_root != root)
        this_cpu->tlb.is_current[space_number(space)] = false;
    return this_cpu->epk_root = root;
}

/* Gives the CR3 to leave with. */
static uint64_t prepare_for_ring3(struct space *space, uint32_t pkru)
{
    uint64_t root = space->has_view ? view_window : physical_of(space->root);
    unsigned tag = space->has_view ? VIEWS_TAG : space_number(space);

    this_cpu->events.ring3_exits++;
    this_cpu->events.key_writes += pkru != 0;
    if (space->has_view || !space->members[0])
        tell_thread_to_gates();
    else if (space->members[0]->epk)
        root = prepare_for_epk(space);
    if (space->has_view && !(this_entry->is_in_view && this_entry->space == space)) {
        this_cpu->events.view_changes++;
        exit_change_view(space_number(space));
    }
    this_entry->is_in_view = space->has_view;
    this_entry->space = space;
    this_entry->pkru = pkru;
    return tlb_is_tagged ? tlb_leave_for_ring3(&this_cpu->tlb, root, tag) : root;
}

/* Entry saves a program's own PKRU only if it is not 0, so it is taken here, and not just read. */
static uint32_t take_pkru(const struct thread *thread)
{
    const struct cap_group *group = thread->group;
    struct call_record *record = group->records[thread->index];
    uint32_t own = group->vmspace->found_at[FORBIDDEN_WRPKRU] ? record->ring3_pkru : 0;

    record->ring3_pkru = 0;
    return group->place.kind->is_keyed ? gate_pkru(group->place.key) : own;
}

/* Without the lock. It takes no place, because inside a gate the space and PKRU may be anybody's.
 */
static _Noreturn void resume_frame(struct space *space, struct trap_frame *frame, uint32_t pkru,
                                   uint64_t flags)
{
    size_t spilled = offsetof(struct trap_frame, r11);

    if (space == KERNEL_SPACE) {
        make_safe(frame, SELECTOR_KERNEL_CODE, SELECTOR_KERNEL_DATA, flags);
        memcpy((char *)&this_trap_stack->frame + spilled, (char *)frame + spilled,
               sizeof(*frame) - spilled);
        prepare_for_domain();
        exit_frame_to_domain(frame, pkru);
    }
    make_safe(frame, SELECTOR_USER_CODE, SELECTOR_USER_DATA, flags);
    this_entry->frame = *frame;
    exit_frame_to_ring3(prepare_for_ring3(space, pkru));
}

void resume_at_carefully(uint64_t a, uint64_t b, uintptr_t rsp, uintptr_t rip, uint64_t c,
                         uint64_t d)
{
    const struct place *place = &this_cpu->thread->group->place;

    if (place->kind->ring == 0) {
        prepare_for_domain();
        exit_call(domain, place->exit_to, rip, rsp, a, b, c, d);
    }
    uint32_t pkru = take_pkru(this_cpu->thread);
    uint64_t root = prepare_for_ring3(place->space, pkru);
    if (pkru)
        exit_call(keyed_ring3, root, rip, rsp, a, b, c, d);
    exit_call(ring3, root, rip, rsp, a, b, c, d);
}

void resume(struct next next)
{
    struct thread *thread = this_cpu->thread;

    if (next.kind == NEXT_STEP) {
        space_catch_up();
        kernel_unlock();
        resume_frame(&spaces[next.value >> 32], &thread->frame, (uint32_t)next.value,
                     this_cpu->must_schedule ? RFLAGS_TF : 0);
    }
    this_cpu->stepped_from = 0;
    this_cpu->interruptions = 0;
    safe_point();
    if (!this_cpu->thread || this_cpu->must_schedule)
        sched_choose();

    thread = this_cpu->thread;
    const uint64_t *words = thread->words;
    kernel_unlock();
    if (thread->has_frame)
        resume_frame(thread->group->place.space, &thread->frame, take_pkru(thread), 0);
    resume_at((struct landing){thread->group, thread->rip, thread->rsp}, words[0], words[1],
              words[2], words[3]);
}
