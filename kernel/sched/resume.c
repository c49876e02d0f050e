#include <arch/entry.h>
#include <gate.h>
#include <sched/resume.h>
#include <sched/sched.h>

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

/* Gives the PKRU to leave with. Entry saves only one that is not 0, so it is taken, not read. */
static uint32_t prepare_for_ring3(const struct thread *thread)
{
    const struct cap_group *group = thread->group;
    struct call_record *record = group->records[thread->index];
    uint32_t pkru = group->vmspace->forbidden_at ? record->ring3_pkru : 0;

    record->ring3_pkru = 0;
    this_cpu->events.ring3_exits++;
    this_cpu->exit_to = group->exit_to;
    if (tlb_is_tagged)
        this_cpu->exit_to = tlb_leave_for_ring3(&this_cpu->tlb, group->exit_to,
                                                (unsigned)(group->base >> SLOT_SHIFT));
    return pkru;
}

static _Noreturn void resume_frame_in_ring3(const struct trap_frame *frame, uint32_t pkru)
{
    this_entry->frame = *frame;
    this_entry->pkru = pkru;
    make_safe(&this_entry->frame, SELECTOR_USER_CODE, SELECTOR_USER_DATA, 0);
    exit_frame_to_ring3();
}

void resume_at_carefully(uint64_t a, uint64_t b, uintptr_t rsp, uintptr_t rip, uint64_t c,
                         uint64_t d)
{
    if (this_cpu->thread->group->key) {
        prepare_for_domain();
        exit_call_to_domain(a, b, rsp, rip, c, d);
    }
    uint32_t pkru = prepare_for_ring3(this_cpu->thread);
    if (!pkru)
        exit_call_to_ring3(a, b, rsp, rip, c, d);
    struct trap_frame frame = {
        .rax = a, .rdi = a, .rsi = b, .r8 = c, .r9 = d, .iret = {.rip = rip, .rsp = rsp}};
    resume_frame_in_ring3(&frame, pkru);
}

void resume_in_gate(uint32_t pkru, bool one_step)
{
    struct trap_frame *frame = &this_cpu->thread->frame;
    size_t spilled = offsetof(struct trap_frame, r11);

    make_safe(frame, SELECTOR_KERNEL_CODE, SELECTOR_KERNEL_DATA, one_step ? RFLAGS_TF : 0);
    memcpy((char *)&this_trap_stack->frame + spilled, (char *)frame + spilled,
           sizeof(*frame) - spilled);
    prepare_for_domain();
    kernel_unlock();
    exit_frame_to_domain(frame, pkru);
}

void resume(void)
{
    this_cpu->stepped_from = 0;
    this_cpu->interruptions = 0;
    sched_safe_point();
    if (!this_cpu->thread || this_cpu->must_schedule)
        sched_choose();

    struct thread *thread = this_cpu->thread;
    struct cap_group *group = thread->group;

    if (thread->has_frame && group->key)
        resume_in_gate(gate_pkru(group->key), false);
    kernel_unlock();
    if (!thread->has_frame)
        resume_at(group, thread->rip, thread->rsp, (uint64_t)thread->result, 0, 0, 0);
    resume_frame_in_ring3(&thread->frame, prepare_for_ring3(thread));
}
