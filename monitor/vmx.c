/* The Intel back end. Quoted headings are those of Intel's manual, volume 3. */
#include "backend.h"
#include "vmcs.h"

#define LENGTH(array) (sizeof(array) / sizeof(*(array)))

/* Without a bitmap every MSR access exits. Only the "true" MSRs let CR3 writes go without one. */
static const struct control {
    enum vmcs_field field;
    uint32_t msr;
    uint32_t needed;
    uint32_t if_offered;
} controls[] = {
    {PIN_CONTROLS, MSR_VMX_TRUE_PINBASED_CTLS, PIN_NMI_EXITING | PIN_PREEMPTION_TIMER, 0},
    {PROC_CONTROLS, MSR_VMX_TRUE_PROCBASED_CTLS,
     PROC_MWAIT_EXITING | PROC_RDPMC_EXITING | PROC_CR8_EXITING | PROC_MOV_DR_EXITING |
         PROC_IO_EXITING | PROC_MONITOR_EXITING | PROC_SECONDARY,
     0},
    {PROC2_CONTROLS, MSR_VMX_PROCBASED_CTLS2,
     PROC2_EPT | PROC2_TABLE_EXITING | PROC2_WBINVD_EXITING, PROC2_RDTSCP | PROC2_ENCLS_EXITING},
    /* Unless the timer is saved, a loop of CPUID would start it afresh each time. */
    {ON_EXIT_CONTROLS, MSR_VMX_TRUE_EXIT_CTLS, ON_EXIT_HOST_64_BIT | ON_EXIT_SAVE_TIMER, 0},
    {ON_ENTRY_CONTROLS, MSR_VMX_TRUE_ENTRY_CTLS, ON_ENTRY_GUEST_64_BIT, 0},
};

/* The manual promises nothing of a field that was never written. */
static const uint16_t zero_fields[] = {
    EXCEPTION_BITMAP,
    PAGE_FAULT_MASK,
    PAGE_FAULT_MATCH,
    CR3_TARGET_COUNT,
    ON_EXIT_MSR_STORE_COUNT,
    ON_EXIT_MSR_LOAD_COUNT,
    ON_ENTRY_MSR_LOAD_COUNT,
    ON_ENTRY_EVENT,
    GUEST_DEBUGCTL,
    GUEST_INTERRUPTIBILITY,
    GUEST_ACTIVITY,
    GUEST_PENDING_DEBUG,
    GUEST_SYSENTER_CS,
    GUEST_SYSENTER_ESP,
    GUEST_SYSENTER_EIP,
    HOST_SYSENTER_CS,
    HOST_SYSENTER_ESP,
    HOST_SYSENTER_EIP,
    HOST_FS_BASE,
    HOST_GS_BASE,
};

static uint32_t timer_period;

static uint64_t vmread(uint64_t field)
{
    uint64_t value = 0;

    __asm__ volatile("vmread %1, %0" : "+r"(value) : "r"(field) : "cc");
    return value;
}

static void vmwrite(uint64_t field, uint64_t value)
{
    __asm__ volatile("vmwrite %1, %0" : : "r"(field), "r"(value) : "cc");
}

/* Gives whether it worked. */
#define ON_REGION(instruction, region)                                                      \
    ({                                                                                      \
        uint64_t physical_ = arena_physical(&machine.arena, region);                        \
        bool worked_;                                                                       \
        __asm__ volatile(instruction " %1" : "=@cca"(worked_) : "m"(physical_) : "memory"); \
        worked_;                                                                            \
    })

static void write_cr4(uint64_t value)
{
    __asm__ volatile("mov %0, %%cr4" : : "r"(value) : "memory");
}

/* Without VPID, every VMFUNC would empty the TLB. */
bool vmx_offers_views(void)
{
    const uint64_t needed = PROC2_EPT | PROC2_VPID | PROC2_VM_FUNCTIONS;

    return (rdmsr(MSR_VMX_BASIC) & BASIC_TRUE_CONTROLS) &&
           (rdmsr(MSR_VMX_TRUE_PROCBASED_CTLS) >> 32 & PROC_SECONDARY) &&
           !(needed & ~(rdmsr(MSR_VMX_PROCBASED_CTLS2) >> 32)) &&
           !(INVVPID_NEEDED & ~rdmsr(MSR_VMX_EPT_VPID_CAP)) &&
           (rdmsr(MSR_VMX_VMFUNC) & VMFUNC_EPTP_SWITCHING);
}

/* In this order, because each MSR exists only if an earlier one says so. */
static struct monitor_failure vmx_init(void)
{
    if (!(rdmsr(MSR_VMX_BASIC) & BASIC_TRUE_CONTROLS))
        return FAILURE("this CPU's VMX exits on every CR3 write", 0);
    for (const struct control *control = controls; control < controls + LENGTH(controls);
         control++) {
        uint32_t missing = control->needed & ~(uint32_t)(rdmsr(control->msr) >> 32);
        if (missing)
            return FAILURE("this CPU's VMX lacks controls; their MSR and bits are",
                           (uint64_t)control->msr << 32 | missing);
    }
    uint64_t missing = EPT_NEEDED & ~rdmsr(MSR_VMX_EPT_VPID_CAP);
    if (missing)
        return FAILURE("this CPU's EPT lacks the capabilities", missing);
    for (size_t view = 0; machine.view_list && view < MONITOR_VIEWS; view++)
        machine.view_list[view] |= EPTP_WRITE_BACK_4_LEVELS;
    timer_period =
        (uint32_t)(machine.config.tsc_per_tick >> (rdmsr(MSR_VMX_MISC) & MISC_TIMER_SHIFT));
    return SUCCESS;
}

static uint64_t bits_amiss(uint64_t value, uint32_t fixed0)
{
    return (rdmsr(fixed0) & ~value) | (value & ~rdmsr(fixed0 + 1));
}

static void write_segment(enum segment segment, uint16_t selector, uint32_t rights, uint32_t limit,
                          uint64_t base)
{
    vmwrite(GUEST_SELECTORS + 2 * segment, selector);
    vmwrite(GUEST_RIGHTS + 2 * segment, rights);
    vmwrite(GUEST_LIMITS + 2 * segment, limit);
    vmwrite(GUEST_BASES + 2 * segment, base);
}

/* The host never uses its TSS. Giving it the kernel's leaves TR right after a failed launch. */
static void write_task_register(const struct launch_state *launch)
{
    const uint64_t *words = (const uint64_t *)(launch->gdt.base + launch->task);
    uint64_t base = (words[0] >> 16 & 0xffffff) | words[0] >> 56 << 24 | words[1] << 32;

    write_segment(TR, launch->task, RIGHTS_BUSY_TSS, words[0] & 0xffff, base);
    vmwrite(HOST_TR_SELECTOR, launch->task);
    vmwrite(HOST_TR_BASE, base);
}

static void write_host(const struct launch_state *launch)
{
    for (unsigned segment = ES; segment <= GS; segment++)
        vmwrite(HOST_SELECTORS + 2 * segment, 0);
    vmwrite(HOST_SELECTORS + 2 * CS, machine.config.code_selector);
    vmwrite(HOST_SELECTORS + 2 * SS, machine.config.data_selector);
    vmwrite(HOST_CR0, launch->cr0);
    vmwrite(HOST_CR3, arena_physical(&machine.arena, machine.host_root));
    vmwrite(HOST_CR4, launch->cr4 | CR4_VMXE);
    vmwrite(HOST_GDTR_BASE, machine.gdt.base);
    vmwrite(HOST_IDTR_BASE, machine.idt.base);
}

static void write_controls(const struct launch_state *launch)
{
    const uint64_t descriptor[2] = {0, 0};

    for (const struct control *control = controls; control < controls + LENGTH(controls);
         control++) {
        uint64_t allowed = rdmsr(control->msr);
        vmwrite(control->field,
                (uint32_t)allowed | control->needed | (control->if_offered & allowed >> 32));
    }
    if (vmread(PROC2_CONTROLS) & PROC2_ENCLS_EXITING)
        vmwrite(ENCLS_EXITING_BITMAP, UINT64_MAX);
    vmwrite(VMCS_LINK_POINTER, UINT64_MAX);
    vmwrite(CR0_MASK, UINT64_MAX);
    vmwrite(CR4_MASK, UINT64_MAX);
    vmwrite(CR0_SHADOW, launch->cr0);
    vmwrite(CR4_SHADOW, launch->cr4);
    vmwrite(EPT_POINTER, machine.nested_root | EPTP_WRITE_BACK_4_LEVELS);
    if (machine.view_list) {
        vmwrite(PROC2_CONTROLS, vmread(PROC2_CONTROLS) | PROC2_VPID | PROC2_VM_FUNCTIONS);
        vmwrite(VIRTUAL_PROCESSOR_ID, 1);
        vmwrite(VM_FUNCTION_CONTROLS, VMFUNC_EPTP_SWITCHING);
        vmwrite(EPTP_LIST_ADDRESS, arena_physical(&machine.arena, machine.view_list));
    }
    __asm__ volatile("invept %0, %1" : : "m"(descriptor), "r"(INVEPT_ALL) : "cc", "memory");
}

static void vmx_disable(struct vcpu *vcpu)
{
    ON_REGION("vmclear", vcpu->control);
    __asm__ volatile("vmxoff" : : : "cc");
    write_cr4(vcpu->launch.cr4);
}

static struct monitor_failure vmx_enable(struct vcpu *vcpu)
{
    const struct launch_state *launch = &vcpu->launch;
    uint32_t *vmcs = vcpu->control;
    uint32_t *vmxon = vmcs + PAGE / sizeof(*vmcs);
    uint64_t features = rdmsr(MSR_FEATURE_CONTROL);
    uint64_t amiss = bits_amiss(launch->cr0, MSR_VMX_CR0_FIXED0) << 32 |
                     bits_amiss(launch->cr4 | CR4_VMXE, MSR_VMX_CR4_FIXED0);

    if (amiss)
        return FAILURE("VMX does not allow these bits of CR0 and CR4:", amiss);
    if (!(features & FEATURE_LOCKED))
        wrmsr(MSR_FEATURE_CONTROL, features | FEATURE_LOCKED | FEATURE_VMX);
    else if (!(features & FEATURE_VMX))
        return FAILURE("the firmware has switched VMX off", 0);

    *vmcs = *vmxon = (uint32_t)rdmsr(MSR_VMX_BASIC) & BASIC_REVISION;
    write_cr4(launch->cr4 | CR4_VMXE);
    if (!ON_REGION("vmxon", vmxon)) {
        write_cr4(launch->cr4);
        return FAILURE("VMXON failed", 0);
    }
    if (!ON_REGION("vmclear", vmcs) || !ON_REGION("vmptrld", vmcs)) {
        vmx_disable(vcpu);
        return FAILURE("the CPU would not load a VMCS", 0);
    }
    write_controls(launch);
    write_host(launch);
    write_task_register(launch);
    return SUCCESS;
}

static void vmx_reset(struct vcpu *vcpu, uint64_t rip)
{
    const struct launch_state *launch = &vcpu->launch;

    for (size_t i = 0; i < LENGTH(zero_fields); i++)
        vmwrite(zero_fields[i], 0);
    for (enum segment segment = ES; segment <= LDTR; segment++)
        write_segment(segment, 0, RIGHTS_UNUSABLE, 0, 0);
    write_segment(CS, machine.config.code_selector, RIGHTS_CODE, UINT32_MAX, 0);
    write_segment(SS, machine.config.data_selector, RIGHTS_DATA, UINT32_MAX, 0);
    vmwrite(GUEST_GDTR_BASE, launch->gdt.base);
    vmwrite(GUEST_GDTR_LIMIT, launch->gdt.limit);
    vmwrite(GUEST_IDTR_BASE, launch->idt.base);
    vmwrite(GUEST_IDTR_LIMIT, launch->idt.limit);
    vmwrite(GUEST_CR0, launch->cr0);
    vmwrite(GUEST_CR3, launch->cr3);
    if (machine.view_list) /* with a VPID, a VM entry no longer flushes what an old CR3 left */
        __asm__ volatile("invvpid %0, %1"
                         :
                         : "m"((const uint64_t[2]){0, 0}), "r"(INVVPID_ALL)
                         : "cc");
    vmwrite(GUEST_CR4, launch->cr4 | CR4_VMXE);
    vmwrite(GUEST_DR7, DR7_AT_RESET);
    vmwrite(GUEST_RFLAGS, RFLAGS_ONE);
    vmwrite(GUEST_RSP, launch->rsp);
    vmwrite(GUEST_RIP, rip);
    vmwrite(PREEMPTION_TIMER, timer_period);
}

static enum exit_reason reason_of(uint16_t code)
{
    switch (code) {
    case VMEXIT_PREEMPTION_TIMER:
    case VMEXIT_NMI:
        return EXIT_WATCHDOG;
    case VMEXIT_IO:
        return EXIT_PORT_IO;
    case VMEXIT_CPUID:
        return EXIT_CPUID;
    case VMEXIT_RDMSR:
        return EXIT_RDMSR;
    case VMEXIT_WRMSR:
        return EXIT_WRMSR;
    case VMEXIT_CR:
    case VMEXIT_XSETBV:
        return EXIT_CONTROL;
    case VMEXIT_DR:
        return EXIT_DEBUG;
    case VMEXIT_GDTR_IDTR:
    case VMEXIT_LDTR_TR:
        return EXIT_TABLE;
    case VMEXIT_INVD:
    case VMEXIT_WBINVD:
        return EXIT_CACHE;
    case VMEXIT_RDPMC:
        return EXIT_RDPMC;
    case VMEXIT_MONITOR:
    case VMEXIT_MWAIT:
        return EXIT_MWAIT;
    case VMEXIT_VMCALL ... VMEXIT_VMXON:
    case VMEXIT_INVEPT:
    case VMEXIT_INVVPID:
    case VMEXIT_VMFUNC:
        return EXIT_VIRTUAL;
    case VMEXIT_EPT_VIOLATION:
        return EXIT_MEMORY;
    case VMEXIT_TRIPLE_FAULT:
        return EXIT_TRIPLE_FAULT;
    default:
        return EXIT_OTHER;
    }
}

/* Bit 12 of the exit's field is undefined, and must be 0 in the entry's. */
static bool repeat_event(void)
{
    uint64_t event = vmread(IDT_VECTORING_EVENT);

    if (!(event & EVENT_VALID))
        return false;
    vmwrite(ON_ENTRY_EVENT, event & (EVENT_VALID | EVENT_HAS_ERROR | EVENT_TYPE | EVENT_VECTOR));
    vmwrite(ON_ENTRY_ERROR_CODE, vmread(IDT_VECTORING_ERROR_CODE));
    vmwrite(ON_ENTRY_INSTRUCTION_LENGTH, vmread(VMEXIT_INSTRUCTION_LENGTH));
    return true;
}

static struct monitor_failure vmx_run(struct vcpu *vcpu, struct exit *exit)
{
    bool entered = vmx_enter(&vcpu->registers, vcpu->has_run);
    uint64_t code = vmread(VMEXIT_REASON);
    uint64_t detail = vmread(VMEXIT_QUALIFICATION);

    exit->rip = vmread(GUEST_RIP);
    if (!entered)
        return FAILURE("VM entry failed with VM-instruction error", vmread(INSTRUCTION_ERROR));
    if (code & VMEXIT_ENTRY_FAILED)
        return FAILURE("VM entry failed with qualification and exit reason", detail << 32 | code);

    exit->reason = reason_of((uint16_t)code);
    exit->next_rip = exit->rip + vmread(VMEXIT_INSTRUCTION_LENGTH);
    exit->ring = RIGHTS_DPL(vmread(GUEST_RIGHTS + 2 * SS));
    exit->interrupts_off = !(vmread(GUEST_RFLAGS) & RFLAGS_IF);
    exit->was_delivering = repeat_event();
    if (exit->reason == EXIT_WATCHDOG) {
        vmwrite(PREEMPTION_TIMER, timer_period);
    } else if (exit->reason == EXIT_PORT_IO) {
        exit->port.number = IO_PORT(detail);
        exit->port.bytes = IO_BYTES(detail);
        exit->port.is_input = detail & IO_IN;
    }
    return SUCCESS;
}

static void end_interrupt_shadow(void)
{
    vmwrite(GUEST_INTERRUPTIBILITY, vmread(GUEST_INTERRUPTIBILITY) & ~BLOCKING_BY_STI_OR_MOV_SS);
}

static void vmx_skip_to(struct vcpu *vcpu, uint64_t rip)
{
    (void)vcpu;
    vmwrite(GUEST_RIP, rip);
    end_interrupt_shadow();
}

/* "Checks on Guest Non-Register State": no shadow, not halted, and IF set for an interrupt. */
static void vmx_inject(struct vcpu *vcpu, uint32_t event, uint32_t error)
{
    (void)vcpu;
    end_interrupt_shadow();
    vmwrite(GUEST_ACTIVITY, 0);
    vmwrite(GUEST_PENDING_DEBUG, 0);
    if ((event & EVENT_TYPE) == EVENT_INTERRUPT)
        vmwrite(GUEST_RFLAGS, vmread(GUEST_RFLAGS) | RFLAGS_IF);
    vmwrite(ON_ENTRY_EVENT, event);
    vmwrite(ON_ENTRY_ERROR_CODE, error);
}

const struct backend vmx_backend = {
    /* EPT takes the place of the MTRRs. Its memory type 0 is uncached. */
    .format = {.table = EPT_ALL_ACCESS,
               .ram = EPT_ALL_ACCESS | EPT_WRITE_BACK,
               .device = EPT_ALL_ACCESS},
    .init = vmx_init,
    .enable = vmx_enable,
    .disable = vmx_disable,
    .reset = vmx_reset,
    .run = vmx_run,
    .skip_to = vmx_skip_to,
    .inject = vmx_inject,
};
