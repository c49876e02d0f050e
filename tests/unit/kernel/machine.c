/* What kernel/arch and the root tables would do, and the ways into the kernel. */
#include "machine.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <arch/apic.h>
#include <arch/clock.h>
#include <arch/log.h>
#include <arch/power.h>
#include <arch/serial.h>
#include <device/console.h>
#include <device/irq.h>
#include <gate.h>
#include <mm/roots.h>
#include <object/area.h>
#include <place/confine.h>
#include <process/process.h>
#include <sched/futex.h>
#include <sched/sched.h>
#include <trap/resume.h>

PAGE_ALIGNED char host_memory[LARGEST_MEMORY];
PAGE_ALIGNED char host_cpu[PAGE_BYTES], host_entry[PAGE_BYTES], host_trap_stack[PAGE_BYTES];
uint64_t host_ticks, host_cr2, host_cr4 = CR4_PKE;

struct cpu *cpus[MAX_CPUS];
uint32_t cpu_count;
struct clock clock = {.ns_per_tick_q32 = 1ul << 32};
bool tlb_is_tagged;
uint32_t cpu_offers;
const char domain_syscall_entry[1];

void panic(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

/* This machine has no devices, no monitor and no TLB. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
#define ABSENT(type, name, ...) \
    type name(__VA_ARGS__)      \
    {                           \
        return (type)0;         \
    }
ABSENT(void, serial_flush, void)
ABSENT(void, log_report, const char *format, ...)
ABSENT(size_t, serial_send, enum serial_stream stream)
ABSENT(void, apic_send, uint32_t apic_id, uint32_t message)
ABSENT(void, apic_end_of_interrupt, void)
ABSENT(void, clock_interrupt_by, deadline_t due)
ABSENT(void, console_receive, void)
ABSENT(void, irq_raise, uint32_t line)
ABSENT(void, confine_preempted, void)
ABSENT(const char *, confine_refusal, uint64_t vector, uint64_t error)
ABSENT(void, tlb_flush, void)
ABSENT(const char *, cpu_why_no_domains, void)
ABSENT(void, tlb_forget_out_page, void)
ABSENT(void, roots_fill_user, uint64_t *root)

/* The system calls that need them, unless a linked file has the real one. */
#define SYSCALL(name, ...)                                                                     \
    __attribute__((weak)) long sys_##name(SYSCALL_BY_ARITY(SYSCALL_PARAMETERS, ##__VA_ARGS__)) \
    {                                                                                          \
        return -ENOSYS;                                                                        \
    }
#define YIELDING_SYSCALL(name, ...)                          \
    __attribute__((weak)) struct next sys_##name(            \
        SYSCALL_BY_ARITY(SYSCALL_PARAMETERS, ##__VA_ARGS__)) \
    {                                                        \
        return answer(-ENOSYS);                              \
    }
#include <uapi/syscall_table.h>
#undef SYSCALL

/* Every way out of the kernel comes back to the test, with the word for rax. */
static jmp_buf way_out;
static long rax;

static _Noreturn void leave(uint64_t result)
{
    assert(the_lock.next == the_lock.serving && !pauser);
    rax = (long)result;
    longjmp(way_out, 1);
}

void host_exit_call(uint64_t result)
{
    leave(result);
}

/* A process that sets its own keys gets the result of a system call in a frame too. */
void exit_frame_to_ring3(uint64_t root)
{
    leave(this_cpu->thread->has_frame ? (uint64_t)-EINTR : this_entry->frame.rax);
}

void exit_frame_to_domain(const struct trap_frame *frame, uint32_t pkru)
{
    leave((uint64_t)-EINTR);
}

void cpu_idle(void)
{
    leave((uint64_t)-EINTR);
}

static void read_nops(void *to, const void *source, size_t offset, size_t size)
{
    memset(to, 0x90, size);
}

void machine_boot(size_t memory_bytes, bool has_vmfunc)
{
    static struct index_page index;
    static uint64_t root[TABLE_ENTRIES];
    size_t reserved = PAGE_BYTES + frames_array_bytes(memory_bytes);
    struct cap_group *first;

    if (has_vmfunc) {
        view_roots = virtual_of(ALIGN_UP(reserved, PAGE_BYTES));
        reserved = physical_of(view_roots) + 2ul * MAX_SPACES * PAGE_BYTES;
    }
    *this_cpu = (struct cpu){.index = &index, .self = this_cpu, .root = root};
    cpus[cpu_count++] = this_cpu;
    frames_init(virtual_of(PAGE_BYTES), memory_bytes);
    __asan_poison_memory_region(virtual_of(reserved), LARGEST_MEMORY - reserved);
    frames_add(reserved, memory_bytes);
    sched_init();
    futex_init();

    kernel_lock();
    assert(cap_group_create("first", KERNEL_ACCOUNT, RIGHTS_ALL, &first) == 0);
    struct load_request code = {first->base + SLOT_IMAGE, NULL, 1, VM_READ | VM_EXECUTE};
    assert(vmspace_load(first->vmspace, &code, read_nops) == 0);
    assert(cap_group_start(first, code.address, 0, PLACEMENT_USER) == 0);
    if (!setjmp(way_out))
        resume(AS_SAVED);
}

static uint32_t pkru_of(const struct cap_group *group)
{
    return group && group->place.key ? gate_pkru(group->place.key) : 0;
}

static bool is_still(const struct thread *thread, const struct cap_group *group)
{
    return this_cpu->thread == thread && thread->group == group;
}

long machine_syscall(uint64_t number, uint64_t a, uint64_t b, uint64_t c, uint64_t d)
{
    const struct thread *thread = this_cpu->thread;
    const struct cap_group *group = thread->group;
    uintptr_t rsp = area_base(group, thread->index) + AREA_RECORD;

    this_cpu->caller = group->number;
    this_entry->pkru = pkru_of(group);
    if (!setjmp(way_out)) {
        if (group->place.kind->ring == 0)
            syscall_from_domain(a, b, rsp, number, c, d);
        if (this_entry->pkru || this_entry->is_in_view)
            syscall_from_ring3_carefully(a, b, rsp, number, c, d);
        syscall_from_ring3(a, b, rsp, number, c, d);
    }
    return is_still(thread, group) ? rax : -EINTR;
}

static void trap(uint64_t vector)
{
    const struct cap_group *group = this_cpu->thread ? this_cpu->thread->group : NULL;
    struct trap_frame frame = {.vector = vector, .iret.cs = SELECTOR_USER_CODE};

    this_entry->frame = this_trap_stack->frame = frame;
    this_entry->pkru = pkru_of(group);
    this_cpu->mode = group ? MODE_DOMAIN : MODE_IDLE;
    if (setjmp(way_out))
        return;
    if (group && group->place.kind->ring == 3)
        trap_from_ring3();
    trap_from_ring0(&frame, gate_pkru(group ? group->place.key : 0));
}

bool machine_touch(uintptr_t address)
{
    const struct thread *thread = this_cpu->thread;
    const struct cap_group *group = thread->group;

    host_cr2 = address;
    if (!vmspace_lookup(group->vmspace, address))
        trap(VECTOR_PAGE_FAULT);
    return is_still(thread, group);
}

void machine_tick(uint64_t ns)
{
    host_ticks += ns;
    this_cpu->timer_due = host_ticks;
    trap(VECTOR_TIMER);
}
