/* The AMD back end. Section numbers are those of the AMD64 manual, volume 2. */
#include "backend.h"
#include "pit_watchdog.h"
#include "vmcb.h"

#define MSR_PAT 0x277
#define MSR_EFER 0xc0000080
#define MSR_VM_CR 0xc0010114
#define MSR_VM_HSAVE_PA 0xc0010117
#define EFER_SVME 0x1000ul
#define VM_CR_SVMDIS 0x10
#define CPUID_80000001_EDX_PAGE_1GB (1u << 26)
#define CPUID_8000000A_EDX_NP 1u

#define BITMAP_PAGES 3 /* 12 KiB for ports, of which the first 8 also serve for MSRs */
#define FLUSH_ALL 1
#define DR6_AT_RESET 0xffff0ff0
#define ATTRIBUTES_CODE 0xa9b
#define ATTRIBUTES_DATA 0xc93
#define IOIO_IN 1
#define IOIO_BYTES(info) ((info) >> 4 & 7) /* SZ8, SZ16 and SZ32 */
#define IOIO_PORT(info) ((uint16_t)((info) >> 16))
#define EVENT_SOFTWARE 0x400u
#define VECTOR_BREAKPOINT 3
#define MSR_INSTRUCTION_BYTES 2 /* at the kernel's sites, which have no prefix */

/* Present, writable, accessed and User, as every nested access is (15.25.5). */
#define NPT_ALL_ACCESS 0x27
#define NPT_DIRTY 0x40
#define NPT_PCD_PWT 0x18

/* Both what is intercepted, and what each exit means. */
static const struct {
    uint16_t first, last;
    enum exit_reason reason;
} exits[] = {
    {VMEXIT_NMI, VMEXIT_NMI, EXIT_WATCHDOG},
    {VMEXIT_IOIO, VMEXIT_IOIO, EXIT_PORT_IO},
    {VMEXIT_MSR, VMEXIT_MSR, EXIT_RDMSR},
    {VMEXIT_CR0_WRITE, VMEXIT_CR0_WRITE, EXIT_CONTROL},
    {VMEXIT_CR4_WRITE, VMEXIT_CR4_WRITE, EXIT_CONTROL},
    {VMEXIT_CR8_READ, VMEXIT_CR8_READ, EXIT_CONTROL},
    {VMEXIT_CR8_WRITE, VMEXIT_CR8_WRITE, EXIT_CONTROL},
    {VMEXIT_XSETBV, VMEXIT_XSETBV, EXIT_CONTROL},
    {VMEXIT_DR0_READ, VMEXIT_DR15_WRITE, EXIT_DEBUG},
    {VMEXIT_IDTR_WRITE, VMEXIT_TR_WRITE, EXIT_TABLE},
    {VMEXIT_INVD, VMEXIT_INVD, EXIT_CACHE},
    {VMEXIT_WBINVD, VMEXIT_WBINVD, EXIT_CACHE},
    {VMEXIT_RDPMC, VMEXIT_RDPMC, EXIT_RDPMC},
    {VMEXIT_MONITOR, VMEXIT_MWAIT_CONDITIONAL, EXIT_MWAIT},
    {VMEXIT_VMRUN, VMEXIT_SKINIT, EXIT_VIRTUAL},
    {VMEXIT_INVLPGA, VMEXIT_INVLPGA, EXIT_VIRTUAL},
    {VMEXIT_RSM, VMEXIT_RSM, EXIT_OTHER},
    {VMEXIT_SHUTDOWN, VMEXIT_SHUTDOWN, EXIT_TRIPLE_FAULT},
    {VMEXIT_NPF, VMEXIT_NPF, EXIT_MEMORY},
};

static uint64_t all_ones; /* physical: the permission map for both ports and MSRs */

static enum exit_reason reason_of(int32_t code)
{
    for (size_t i = 0; i < sizeof(exits) / sizeof(*exits); i++)
        if (code >= exits[i].first && code <= exits[i].last)
            return exits[i].reason;
    return EXIT_OTHER;
}

static struct monitor_failure svm_init(void)
{
    if (!(cpuid(0x8000000a, 0).edx & CPUID_8000000A_EDX_NP))
        return FAILURE("this CPU's SVM has no nested paging", 0);
    if (!(cpuid(0x80000001, 0).edx & CPUID_80000001_EDX_PAGE_1GB))
        return FAILURE("this CPU has no 1 GiB pages", 0);

    uint64_t *bitmap = arena_take(&machine.arena, BITMAP_PAGES);
    if (!bitmap)
        return NO_MEMORY;
    for (size_t i = 0; i < BITMAP_PAGES * PAGE / sizeof(*bitmap); i++)
        bitmap[i] = UINT64_MAX;
    all_ones = arena_physical(&machine.arena, bitmap);
    return pit_watchdog_init() ? SUCCESS : NO_MEMORY;
}

static struct monitor_failure svm_enable(struct vcpu *vcpu)
{
    if (rdmsr(MSR_VM_CR) & VM_CR_SVMDIS)
        return FAILURE("the firmware has switched SVM off", 0);
    wrmsr(MSR_EFER, rdmsr(MSR_EFER) | EFER_SVME);
    wrmsr(MSR_VM_HSAVE_PA, arena_physical(&machine.arena, vcpu->control) + PAGE);
    __asm__ volatile("clgi");
    pit_watchdog_add(vcpu);
    return SUCCESS;
}

static void svm_disable(struct vcpu *vcpu)
{
    (void)vcpu;
    __asm__ volatile("stgi");
    wrmsr(MSR_EFER, rdmsr(MSR_EFER) & ~EFER_SVME);
}

/* FS, GS, TR, LDTR and the SYSCALL MSRs stay in the CPU (15.5.2), where the monitor leaves them. */
static void svm_reset(struct vcpu *vcpu, uint64_t rip)
{
    const struct launch_state *launch = &vcpu->launch;
    struct vmcb *vmcb = vcpu->control;

    for (size_t i = 0; i < sizeof(exits) / sizeof(*exits); i++)
        for (unsigned bit = exits[i].first; bit <= exits[i].last && bit < VMEXIT_INTERCEPTS; bit++)
            vmcb->intercepts[bit / 32] |= 1u << bit % 32;
    vmcb->iopm_base = vmcb->msrpm_base = all_ones;
    vmcb->asid = 1;
    vmcb->tlb_control = FLUSH_ALL;
    vmcb->nested_paging = 1;
    vmcb->nested_cr3 = machine.nested_root;

    vmcb->cs = (struct vmcb_segment){machine.config.code_selector, ATTRIBUTES_CODE, UINT32_MAX, 0};
    vmcb->ss = (struct vmcb_segment){machine.config.data_selector, ATTRIBUTES_DATA, UINT32_MAX, 0};
    vmcb->ds = vmcb->es = (struct vmcb_segment){0};
    vmcb->gdtr = (struct vmcb_segment){.limit = launch->gdt.limit, .base = launch->gdt.base};
    vmcb->idtr = (struct vmcb_segment){.limit = launch->idt.limit, .base = launch->idt.base};
    vmcb->cpl = 0;
    vmcb->efer = rdmsr(MSR_EFER);
    vmcb->g_pat = rdmsr(MSR_PAT);
    vmcb->cr0 = launch->cr0;
    vmcb->cr3 = launch->cr3;
    vmcb->cr4 = launch->cr4;
    vmcb->dr6 = DR6_AT_RESET;
    vmcb->dr7 = DR7_AT_RESET;
    vmcb->rflags = RFLAGS_ONE;
    vmcb->rsp = launch->rsp;
    vmcb->rip = rip;
}

/* INT n and INT3 are simply run again: injecting them needs a next RIP that not every CPU has. */
static uint64_t event_to_repeat(uint64_t event)
{
    bool is_instruction =
        (event & EVENT_TYPE) == EVENT_SOFTWARE ||
        (event & (EVENT_TYPE | EVENT_VECTOR)) == (EVENT_EXCEPTION | VECTOR_BREAKPOINT);

    return (event & EVENT_VALID) && !is_instruction ? event : 0;
}

static struct monitor_failure svm_run(struct vcpu *vcpu, struct exit *exit)
{
    struct vmcb *vmcb = vcpu->control;

    vmcb->rax = vcpu->registers.rax;
    svm_enter(&vcpu->registers, arena_physical(&machine.arena, vmcb));
    vcpu->registers.rax = vmcb->rax;
    vmcb->tlb_control = 0;
    vmcb->event_inject = event_to_repeat(vmcb->exit_int_info);

    exit->reason = reason_of(vmcb->exit_code);
    exit->rip = vmcb->rip;
    exit->ring = vmcb->cpl;
    exit->interrupts_off = !(vmcb->rflags & RFLAGS_IF);
    exit->was_delivering = vmcb->exit_int_info & EVENT_VALID;
    if (exit->reason == EXIT_WATCHDOG) {
        __asm__ volatile("stgi; nop; clgi" : : : "memory"); /* the NMI is still pending */
        pit_watchdog_tick(vcpu);
    } else if (exit->reason == EXIT_PORT_IO) {
        exit->port.number = IOIO_PORT(vmcb->exit_info1);
        exit->port.bytes = IOIO_BYTES(vmcb->exit_info1);
        exit->port.is_input = vmcb->exit_info1 & IOIO_IN;
        exit->next_rip = vmcb->exit_info2;
    } else if (exit->reason == EXIT_RDMSR) {
        exit->reason = vmcb->exit_info1 ? EXIT_WRMSR : EXIT_RDMSR;
        exit->next_rip = vmcb->rip + MSR_INSTRUCTION_BYTES;
    }
    return vmcb->exit_code < 0 ? FAILURE("VMRUN failed with exit code", (uint32_t)vmcb->exit_code)
                               : SUCCESS;
}

static void svm_skip_to(struct vcpu *vcpu, uint64_t rip)
{
    struct vmcb *vmcb = vcpu->control;

    vmcb->rip = rip;
    vmcb->interrupt_shadow = 0;
}

static void svm_inject(struct vcpu *vcpu, uint32_t event, uint32_t error)
{
    struct vmcb *vmcb = vcpu->control;

    vmcb->event_inject = (uint64_t)error << 32 | event;
    vmcb->interrupt_shadow = 0;
}

const struct backend svm_backend = {
    .format = {.table = NPT_ALL_ACCESS,
               .ram = NPT_ALL_ACCESS | NPT_DIRTY,
               .device = NPT_ALL_ACCESS | NPT_DIRTY | NPT_PCD_PWT},
    .init = svm_init,
    .enable = svm_enable,
    .disable = svm_disable,
    .reset = svm_reset,
    .run = svm_run,
    .skip_to = svm_skip_to,
    .inject = svm_inject,
};
