#include <gate.h>
#include <object/area.h>
#include <object/user_memory.h>
#include <place/twins.h>
#include <posix/upcall.h>
#include <process/process.h>
#include <process/thread.h>
#include <process/unwind.h>
#include <sched/pause.h>
#include <sched/wait.h>

#define RED_ZONE 128
#define LEAST_STACK (2 * PAGE_BYTES) /* for the frame, and for the entry to start on */
#define XSAVE_HEADER (512 - offsetof(struct fpu_state, registers))
#define XSAVE_HEADER_BYTES 64

_Static_assert(offsetof(struct call_record, upcall) == UPCALL_WORDS_OFFSET &&
                   sizeof(struct upcall_registers) == sizeof(struct trap_frame) &&
                   UPCALL_FPU_BYTES == sizeof(struct fpu_state),
               "libc relies on these");

static struct list stopped = LIST_EMPTY(stopped);

static void make_look(const struct thread *thread)
{
    if (thread == this_cpu->thread)
        ask_to_schedule();
    else if (thread->state == THREAD_RUNNING)
        poke(cpus[thread->cpu_number]);
}

void upcall_raise(struct thread *thread)
{
    upcall_words(thread)->is_due = true;
    if (thread->state == THREAD_BLOCKED && wait_is_interrupted(thread, thread->wait_flags))
        wait_wake(thread, -EINTR);
    make_look(thread);
}

/* Threads of other processes that are woken here stop again by themselves. */
void cap_group_stop(struct cap_group *group, bool is_stopped)
{
    group->is_stopped = is_stopped;
    wait_wake_all(&stopped, 0);
    for_each_thread(thread)
        if (thread->home == group)
            make_look(thread);
}

bool upcall_takes_fault(uintptr_t address)
{
    struct thread *thread = this_cpu->thread;

    if (thread->group != thread->home || address == thread->home->base + SLOT_LOST_THREAD)
        return false;
    if (thread->frame.iret.rip == thread->home->base + SLOT_DIVERSION) {
        thread->frame.iret.rip = thread->home->base + SLOT_SYSCALL + SYSCALL_PAGE_RETURN;
        return true;
    }
    thread->upcall.address = address;
    return thread->upcall.has_faulted =
               thread->upcall.entry && !upcall_words(thread)->declines_faults;
}

/* Every carrier ends a call with a `ret` on the stack that the client's record names. */
static bool divert_return(struct cap_group *home, struct call_record *record)
{
    uintptr_t *stack = (uintptr_t *)record->stack;
    uintptr_t top, diversion = home->base + SLOT_DIVERSION;

    if (!copy_in(home, &top, stack, sizeof(top)) && top != diversion &&
        !copy_out(home, stack - 1, &diversion, sizeof(diversion)))
        record->stack = (uintptr_t)(stack - 1);
    return pauser != NULL;
}

/* Where the frame goes: on the spare stack if the thread's own is full, and nowhere if that is. */
static uintptr_t find_room(const struct thread *thread)
{
    uintptr_t top = thread->frame.iret.rsp - RED_ZONE;
    uintptr_t spare = area_base(thread->home, thread->index) + AREA_SPARE_STACK;

    if (user_check(thread->home, (void *)(top - LEAST_STACK), LEAST_STACK, true))
        top = spare - top > AREA_SPARE_STACK - AREA_THREAD_POINTER ? spare : 0;
    return ALIGN_DOWN(top - sizeof(struct upcall_frame), 16);
}

static void enter(struct thread *thread, struct upcall_words *words)
{
    struct upcall_frame frame = {.address = thread->upcall.address,
                                 .was_held = words->is_held,
                                 .is_fault = thread->upcall.has_faulted,
                                 .ran_twins = thread->home->runs_twins};
    uintptr_t at = find_room(thread);

    thread->upcall.has_faulted = false;
    thread->fpu = FPU_AT_START; /* saving need not overwrite all that a server once left there */
    fpu_save(&thread->fpu);
    memcpy(frame.fpu, &thread->fpu, sizeof(frame.fpu));
    memcpy(&frame.registers, &thread->frame, sizeof(frame.registers));
    if (copy_out(thread->home, (void *)at, &frame, sizeof(frame))) {
        words->declines_faults = true; /* so that the fault comes again, and is reported */
        if (!frame.is_fault)
            cap_group_kill(thread->home, STATUS_MEMORY);
        return;
    }
    words->is_held = true;
    thread->frame = (struct trap_frame){
        .rdi = at, .iret = {.rip = thread->upcall.entry, .rsp = at - sizeof(uintptr_t)}};
    /* A thread that has only just come home may still have a server's FS and rounding mode. */
    thread_reset_fpu(thread);
    fpu_load(&thread->fpu);
}

bool upcall_intervenes(struct thread *thread)
{
    struct cap_group *home = thread->home;
    const uint64_t *word = thread->words;

    if (thread->group != home)
        return divert_return(home, home->records[thread->index]);
    if (!thread->has_frame)
        thread->frame = (struct trap_frame){
            .rax = word[0], .rdi = word[0], .iret = {.rip = thread->rip, .rsp = thread->rsp}};
    thread->has_frame = true;
    if (home->is_stopped)
        wait_on(&stopped, DEADLINE_NEVER, 0);
    else
        enter(thread, upcall_words(thread));
    return true;
}

/* The registers need no check, as `resume` trusts no frame. XRSTOR would fault on a reserved bit.
 */
long upcall_return(const struct upcall_frame *given)
{
    struct thread *thread = this_cpu->thread;
    struct fpu_state *fpu = &thread->fpu;
    struct upcall_frame frame;
    uint32_t sse_control_mask;

    if (copy_in(thread->home, &frame, given, sizeof(frame)))
        return -EFAULT;
    fpu_save(fpu);
    memcpy(&sse_control_mask, fpu->registers, sizeof(sse_control_mask));
    memcpy(fpu, frame.fpu, sizeof(*fpu));
    fpu->sse_control &= sse_control_mask;
    fpu->registers[XSAVE_HEADER] &= XCR0_X87_SSE_AVX;
    memset(fpu->registers + XSAVE_HEADER + 1, 0, XSAVE_HEADER_BYTES - 1);
    fpu->fs_base = is_canonical(fpu->fs_base) ? fpu->fs_base : 0;
    fpu_load(fpu);

    memcpy(&thread->frame, &frame.registers, sizeof(thread->frame));
    thread->has_frame = true;
    upcall_words(thread)->is_held = frame.was_held;
    if (frame.ran_twins != thread->home->runs_twins)
        twins_resume(thread->home, thread);
    return 0;
}
