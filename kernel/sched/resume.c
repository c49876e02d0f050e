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

void resume_in_gate(uint32_t pkru, bool one_step)
{
    struct trap_frame *frame = &this_cpu->thread->frame;
    size_t spilled = offsetof(struct trap_frame, r11);

    make_safe(frame, SELECTOR_KERNEL_CODE, SELECTOR_KERNEL_DATA, one_step ? RFLAGS_TF : 0);
    memcpy((char *)&this_trap_stack->frame + spilled, (char *)frame + spilled,
           sizeof(*frame) - spilled);
    this_cpu->events.domain_exits++;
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
    const struct call_record *record = group->records[thread->index];

    if (thread->has_frame && group->key)
        resume_in_gate(gate_pkru(group->key), false);
    kernel_unlock();
    if (!thread->has_frame)
        resume_at(group, record, thread->rip, thread->rsp, (uint64_t)thread->result, 0, 0, 0);

    make_safe(&thread->frame, SELECTOR_USER_CODE, SELECTOR_USER_DATA, 0);
    this_entry->frame = thread->frame;
    this_entry->pkru = record->ring3_pkru;
    this_cpu->exit_to = group->exit_to;
    this_cpu->events.ring3_exits++;
    exit_frame_to_ring3();
}
