/*
 * Interrupts and exceptions.
 *
 * From ring 3 the frame is the CPU's word. From a domain it is a claim, and only PKRU is real. PKRU
 * says who is running, except between a WRPKRU and its check, where a jumper has chosen it. A
 * forged frame always comes with the forger's own PKRU, so it gains what a jump would gain.
 *
 * No thread is ever taken off the CPU inside a gate. It is single-stepped to the gate's end, where
 * the gate's own checks have settled who it is. So gates can be replaced, and keys change hands,
 * without a look at any stopped thread.
 */
#include <arch/apic.h>
#include <arch/entry.h>
#include <arch/log.h>
#include <arch/power.h>
#include <arch/serial.h>
#include <device/console.h>
#include <device/irq.h>
#include <domain/confine.h>
#include <domain/placement.h>
#include <gate.h>
#include <ipc/entries.h>
#include <ipc/unwind.h>
#include <object/chain.h>
#include <object/trace.h>
#include <object/user_memory.h>
#include <sched/resume.h>
#include <sched/sched.h>
#include <trap/crash.h>
#include <trap/sample.h>

#define MOST_INTERRUPTIONS 64 /* of one thread on its way out of one gate */

/* Each of these can be forged, and is then spurious and no worse. */
static void handle_interrupt(uint64_t vector)
{
    if (vector < VECTOR_TIMER || vector >= VECTOR_SPURIOUS)
        return;
    if (vector == VECTOR_WATCHDOG) {
        confine_preempted();
        return;
    }
    if (vector == VECTOR_TIMER) {
        sched_tick();
    } else {
        this_cpu->must_schedule = true; /* which is all that VECTOR_POKE asks */
        if (vector == VECTOR_FIRST_LINE + CONSOLE_LINE || vector == VECTOR_FIRST_LINE + COM2_LINE)
            console_receive();
        irq_raise((uint32_t)(vector - VECTOR_FIRST_LINE));
    }
    apic_end_of_interrupt();
}

/* A single step is none: its flag is just cleared, so that no caller can pass it on as a weapon. */
static bool is_fault(uint64_t vector)
{
    return vector < VECTOR_TIMER && vector != VECTOR_DEBUG && vector != VECTOR_NMI;
}

/* Returns only if it has made the page present. */
static void handle_page_fault(struct cap_group *group, uint64_t error)
{
    uintptr_t address = read_cr(2);

    write_cr(2, 0); /* the next domain could read it */
    long result = error & (FAULT_PRESENT | FAULT_FETCH) ? -EFAULT : user_fill(group, address);
    if (!result) {
        trace(TRACE_FAULT, group, false, address, this_cpu->thread->frame.iret.rip);
        return;
    }
    if (!sched_safe_point())
        resume();
    if (result == -ENOMEM)
        crash_at(group, STATUS_KILLED, address, "out of memory at 0x%lx", address);
    else
        crash_on_page_fault(group, address);
    resume();
}

static _Noreturn void panic_on_trap(const struct trap_frame *frame)
{
    panic("vector %lu at 0x%lx, error 0x%lx, address 0x%lx", frame->vector, frame->iret.rip,
          frame->error, read_cr(2));
}

/* The thread is in `group` for certain, and outside any gate. */
static _Noreturn void trap_in_process(struct thread *thread, struct cap_group *group)
{
    struct trap_frame *frame = &thread->frame;
    uintptr_t start;

    thread->group = group;
    if (frame->vector == VECTOR_PAGE_FAULT) {
        handle_page_fault(group, frame->error);
    } else if (is_fault(frame->vector)) {
        if (sched_safe_point())
            crash_on_exception(group);
        resume();
    }
    if (entries_locate(frame->iret.rip, &start) == PLACE_STUB)
        frame->iret.rip = start;
    handle_interrupt(frame->vector);
    sample_thread(thread);
    resume();
}

void trap_from_ring3(void)
{
    struct thread *thread = this_cpu->thread;

    if (this_entry->frame.iret.cs != SELECTOR_USER_CODE)
        panic_on_trap(&this_entry->frame);
    kernel_lock();
    this_cpu->events.ring3_entries++;
    thread->frame = this_entry->frame;
    thread->has_frame = true;
    thread->group->records[thread->index]->ring3_pkru = (uint32_t)this_entry->pkru;
    trap_in_process(thread, thread->group);
}

/* PKRU may be anybody's, so only a process whose own record claims the thread can be blamed. */
static _Noreturn void stop_jumper(struct thread *thread, const char *deed)
{
    thread->group = NULL; /* so that no other CPU acts on a guess */
    sched_safe_point();
    world_stop();
    struct cap_group *holder = chain_holder(thread);

    if (holder) {
        thread->group = holder;
        crash(holder, STATUS_ILLEGAL, "%s", deed);
    } else {
        log_report("a thread of %s (pid %u) %s at 0x%lx; the records disagree, so its call fails",
                   thread->home->name, thread->home->pid, deed, thread->frame.iret.rip);
        unwind_calls(thread, NULL, -EOWNERDEAD);
    }
    resume();
}

/*
 * A gate runs forwards and then leaves for ordinary code, so any other step is the choice of the
 * process that holds the thread at that moment. Merely counting steps would not do: a caller could
 * use up all but a few, and have the last one fall just after its callee has taken the thread over.
 * Interruptions are counted, in case a thread finds a way to shake off the trap flag.
 */
static bool is_leaving_gate(const struct trap_frame *frame)
{
    uintptr_t from = this_cpu->stepped_from;
    uintptr_t to = frame->iret.rip;

    this_cpu->stepped_from = to;
    if (frame->vector != VECTOR_DEBUG)
        return ++this_cpu->interruptions <= MOST_INTERRUPTIONS;
    return !from || (to > from && to / PAGE_BYTES == from / PAGE_BYTES);
}

static _Noreturn void trap_in_gate(struct thread *thread, enum code_place place, uint32_t pkru)
{
    struct cap_group *group = domain_with_pkru(pkru);
    uint64_t vector = thread->frame.vector;

    /* Nothing between a WRPKRU and its check touches memory, so here PKRU is true. */
    if (vector == VECTOR_PAGE_FAULT && group) {
        thread->group = group;
        handle_page_fault(group, thread->frame.error);
    } else if (is_fault(vector)) {
        stop_jumper(thread, place == PLACE_GATE ? "failed a gate's check"
                                                : "failed a check in the kernel's entry code");
    } else {
        handle_interrupt(vector);
    }
    if (place != PLACE_GATE)
        stop_jumper(thread, "ran the kernel's code without entering the kernel");
    if (this_cpu->must_schedule && !is_leaving_gate(&thread->frame))
        stop_jumper(thread, "would not leave a gate");
    resume_in_gate(pkru, this_cpu->must_schedule);
}

void trap_from_ring0(struct trap_frame *frame, uint32_t pkru)
{
    size_t spilled = offsetof(struct trap_frame, r11);
    char *claim = (char *)&this_trap_stack->frame + spilled;
    struct thread *thread = this_cpu->thread;
    uint32_t mode = this_cpu->mode;
    uintptr_t start;

    this_cpu->mode = MODE_KERNEL;
    memcpy((char *)frame + spilled, claim, sizeof(*frame) - spilled);
    memset(claim, 0, sizeof(*frame) - spilled);
    if (mode == MODE_KERNEL)
        panic_on_trap(frame);
    kernel_lock();
    if (mode == MODE_IDLE) {
        handle_interrupt(frame->vector);
        resume();
    }

    this_cpu->events.domain_entries++;
    thread->frame = *frame;
    thread->has_frame = true;
    if (keys_all_open && cap_group_at(frame->iret.rsp)) /* then only the stack says who runs */
        pkru = gate_pkru(cap_group_at(frame->iret.rsp)->key);
    enum code_place place = entries_locate(frame->iret.rip, &start);
    struct cap_group *group = domain_with_pkru(pkru);
    if (place == PLACE_GATE || place == PLACE_KERNEL || !group)
        trap_in_gate(thread, place, pkru);
    trap_in_process(thread, group);
}
