#include <posix/upcall.h>
#include <sched/sched.h>
#include <trap/resume.h>
#include <trap/views.h>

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

static ALWAYS_INLINE void prepare_for_domain(void)
{
    this_cpu->events.domain_exits++;
    if (tlb_leave_for_domain(&this_cpu->tlb))
        exit_forget_out_page();
}

/* Gives the CR3 to leave with. */
static ALWAYS_INLINE uint64_t prepare_for_ring3(struct space *space, uint64_t root, uint32_t pkru)
{
    this_cpu->events.ring3_exits++;
    this_cpu->events.key_writes += pkru != 0;
    this_entry->pkru = pkru;
    prepare_gates(space);
    return tlb_is_tagged ? tlb_leave_for_ring3(&this_cpu->tlb, root, space->tag) : root;
}

/* Entry saves a program's own PKRU only if it is not 0, so it is taken here, and not just read. */
static uint32_t take_pkru(const struct thread *thread)
{
    const struct place *place = &thread->group->place;

    if (place->way_out != WAY_OWN_KEYS)
        return place->pkru;
    return __atomic_exchange_n(&thread->group->records[thread->index]->ring3_pkru, 0,
                               __ATOMIC_RELAXED);
}

/* Without the lock. Inside a gate, the space and the PKRU need not be those of any one place. */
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
    exit_frame_to_ring3(prepare_for_ring3(space, prepare_memory_domains(space), pkru));
}

void resume_at_carefully(uint64_t a, uint64_t b, uintptr_t rsp, uintptr_t rip, uint64_t c,
                         uint64_t d)
{
    const struct place *place = &this_cpu->thread->group->place;
    uint32_t pkru = place->pkru;

    if (place->space == KERNEL_SPACE) {
        prepare_for_domain();
        exit_call(domain, place->exit_to, rip, rsp, a, b, c, d);
    }
    if (unlikely(place->way_out == WAY_OWN_KEYS)) {
        struct trap_frame frame = {
            .rax = a, .rdi = a, .rsi = b, .r8 = c, .r9 = d, .iret = {.rip = rip, .rsp = rsp}};
        resume_frame(place->space, &frame, take_pkru(this_cpu->thread), 0);
    }
    uint64_t root = prepare_for_ring3(place->space, place->space->cr3, pkru);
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
    bool is_new_turn;
    do {
        safe_point();
        is_new_turn = (!this_cpu->thread || this_cpu->must_schedule) && sched_choose();
        thread = this_cpu->thread;
        if (!unlikely(upcall_is_pending(thread)))
            break;
        if (is_new_turn)
            sched_begin_turn(thread);
        is_new_turn = false;
    } while (upcall_intervenes(thread));

    const uint64_t *words = thread->words;
    kernel_unlock();
    this_cpu->stepped_from = 0;
    this_cpu->interruptions = 0;
    if (is_new_turn)
        sched_begin_turn(thread);
    if (thread->has_frame)
        resume_frame(thread->group->place.space, &thread->frame, take_pkru(thread), 0);
    resume_at((struct landing){thread->group, thread->rip, thread->rsp}, words[0], words[1],
              words[2], words[3]);
}
