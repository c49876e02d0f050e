/*
 * Interrupts and exceptions.
 *
 * A frame from ring 3 was written by the CPU, and is true. A domain can write a frame itself and
 * jump to the entry code, so a frame from ring 0 is only a claim. The PKRU that comes with it
 * cannot be forged, and so a forged frame gains a domain no more than a jump would.
 *
 * PKRU says who is running, except between a WRPKRU and its check, where a jumper may have chosen
 * it. So no thread is ever taken off the CPU inside a gate. It is single-stepped to the gate's end,
 * where the gate's own checks have settled who it is. That is also why a gate can be rewritten, or
 * a key change hands, without a look at any stopped thread.
 */
#include <arch/apic.h>
#include <arch/entry.h>
#include <arch/log.h>
#include <arch/power.h>
#include <arch/serial.h>
#include <device/console.h>
#include <device/irq.h>
#include <object/chain.h>
#include <object/trace.h>
#include <object/user_memory.h>
#include <place/confine.h>
#include <posix/fork.h>
#include <posix/upcall.h>
#include <sched/sched.h>
#include <trap/fault.h>
#include <trap/resume.h>
#include <trap/sample.h>
#include <trap/who.h>

#define MOST_INTERRUPTIONS 64 /* of one thread on its way out of one gate */

/* A domain can forge any interrupt. Each handler must take one that is spurious in its stride. */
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

/* A single step is not a fault, or a caller could set the trap flag and have its callee killed. */
static bool is_fault(uint64_t vector)
{
    return vector < VECTOR_TIMER && vector != VECTOR_DEBUG && vector != VECTOR_NMI;
}

/* Gives 0 if it has made the page present, or else an error. */
static long fill_page(struct cap_group *group, uintptr_t address)
{
    const struct trap_frame *frame = &this_cpu->thread->frame;

    long error = frame->error & (FAULT_PRESENT | FAULT_FETCH) ? -EFAULT : user_fill(group, address);
    if (!error)
        trace(TRACE_FAULT, group, false, address, frame->iret.rip);
    return error;
}

static struct next refuse_page(struct sighting seen, uintptr_t address, long error)
{
    struct cap_group *group = seen.group;
    uint64_t how = this_cpu->thread->frame.error;

    if (!safe_point() || (seen.code == CODE_PLAIN && fork_takes_fault(group, address, how)))
        return AS_SAVED;
    if (error == -ENOMEM)
        return fault(group, STATUS_KILLED, address, "out of memory at 0x%lx", address);
    /* In a gate the registers may hold a token, so they are for no handler to see. */
    return seen.code < CODE_GATE && upcall_takes_fault(address) ? AS_SAVED
                                                                : fault_on_page(group, address);
}

static _Noreturn void panic_on_trap(const struct trap_frame *frame)
{
    panic("vector %lu at 0x%lx, error 0x%lx, address 0x%lx", frame->vector, frame->iret.rip,
          frame->error, read_cr(2));
}

/* The thread is in its process for certain, and outside any gate. */
static struct next trap_in_process(struct thread *thread, struct sighting seen)
{
    struct trap_frame *frame = &thread->frame;

    if (frame->vector != VECTOR_PAGE_FAULT && is_fault(frame->vector))
        return safe_point() ? fault_on_exception(seen.group) : AS_SAVED;
    if (seen.code == CODE_STUB)
        frame->iret.rip = seen.start;
    handle_interrupt(frame->vector);
    return safe_point() ? sample_thread(thread) : AS_SAVED;
}

/* PKRU may be anybody's, so only a process whose own record claims the thread can be blamed. */
static struct next stop_jumper(struct thread *thread, const char *deed)
{
    thread->group = NULL; /* so that no other CPU acts on a guess */
    safe_point();
    thread->group = chain_holder(thread);
    return fault(thread->group, STATUS_ILLEGAL, 0, "%s", deed);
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
    return !from || (to > from && to - from < PAGE_BYTES);
}

static struct next trap_in_gate(struct thread *thread, struct sighting seen, long where)
{
    uint64_t vector = thread->frame.vector;

    if (seen.code == CODE_ASTRAY) {
        handle_interrupt(vector);
        return stop_jumper(thread, "ran VMFUNC with an index that is not its gate's");
    }
    if (is_fault(vector) && (vector != VECTOR_PAGE_FAULT || !seen.group))
        return stop_jumper(thread, seen.code == CODE_GATE
                                       ? "failed a gate's check"
                                       : "failed a check in the kernel's entry code");
    handle_interrupt(vector);
    if (seen.code != CODE_GATE)
        return stop_jumper(thread, "ran the kernel's code without entering the kernel");
    if (pauser) { /* it may be on its way into a process that is paused already */
        this_cpu->flags |= CPU_PASSING;
        this_cpu->must_schedule = true;
    }
    if (this_cpu->must_schedule && !is_leaving_gate(&thread->frame))
        return stop_jumper(thread, "would not leave a gate");
    return (struct next){NEXT_STEP, where};
}

static struct next handle_trap(struct space *space, const struct trap_frame *frame, uint32_t pkru)
{
    struct thread *thread = this_cpu->thread;
    struct sighting seen = who_runs(space, &frame->iret, pkru);
    bool is_certain = seen.group && seen.code < CODE_GATE;
    uintptr_t address = 0;

    if (frame->vector == VECTOR_PAGE_FAULT) {
        address = read_cr(2);
        write_cr(2, 0); /* the next domain could read it */
    }
    thread->frame = *frame;
    thread->has_frame = true;
    if (is_certain) {
        thread->group = seen.group;
        if (seen.group->place.way_out == WAY_OWN_KEYS)
            seen.group->records[thread->index]->ring3_pkru = pkru;
    }
    /* Nothing between a WRPKRU and its check touches memory, so at a page fault PKRU is true. */
    if (frame->vector == VECTOR_PAGE_FAULT && seen.group && seen.code != CODE_ASTRAY) {
        long error = fill_page(thread->group = seen.group, address);
        if (error)
            return refuse_page(seen, address, error);
    }
    return is_certain ? trap_in_process(thread, seen)
                      : trap_in_gate(thread, seen, (long)space_number(space) << 32 | pkru);
}

void trap_from_ring3(void)
{
    if (this_entry->frame.iret.cs != SELECTOR_USER_CODE)
        panic_on_trap(&this_entry->frame);
    kernel_lock();
    this_cpu->events.ring3_entries++;
    this_cpu->events.key_writes += this_entry->pkru != 0;
    resume(handle_trap(space_left(), &this_entry->frame, (uint32_t)this_entry->pkru));
}

void trap_from_ring0(struct trap_frame *frame, uint32_t pkru)
{
    size_t spilled = offsetof(struct trap_frame, r11);
    char *claim = (char *)&this_trap_stack->frame + spilled;
    uint32_t mode = this_cpu->mode;

    this_cpu->mode = MODE_KERNEL;
    memcpy((char *)frame + spilled, claim, sizeof(*frame) - spilled);
    memset(claim, 0, sizeof(*frame) - spilled);
    if (mode == MODE_KERNEL)
        panic_on_trap(frame);
    kernel_lock();
    if (mode == MODE_IDLE) {
        handle_interrupt(frame->vector);
        resume(AS_SAVED);
    }
    this_cpu->events.domain_entries++;
    resume(handle_trap(KERNEL_SPACE, frame, pkru));
}
