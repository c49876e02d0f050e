/* Enters a guest that has interrupts off, with and without an interrupt waiting for the host. */
#include "bare.h"
#include "hardware.h"
#include "vmcs.h"

#define MSR_APIC_SELF_IPI 0x83f
#define PIC_MASK 0x21
#define PIN_INTERRUPT_EXITING 1u
#define RSP_AFTER_EXIT 0x6c14ul
#define RIP_AFTER_EXIT 0x6c16ul

/* Fields that are not written stay 0, at least on Bochs. */
static _Alignas(4096) uint32_t vmxon_region[1024], vmcs_region[1024];

static void vmwrite(uint64_t field, uint64_t value)
{
    __asm__ volatile("vmwrite %1, %0" : : "r"(field), "r"(value) : "cc");
}

static void write_control(uint64_t field, uint32_t msr, uint32_t wanted)
{
    vmwrite(field, (uint32_t)rdmsr(msr) | wanted);
}

static void write_segment(enum segment segment, uint16_t selector, uint32_t rights, uint32_t limit)
{
    vmwrite(GUEST_SELECTORS + 2 * segment, selector);
    vmwrite(GUEST_RIGHTS + 2 * segment, rights);
    vmwrite(GUEST_LIMITS + 2 * segment, limit);
}

static void make_guest(void)
{
    const uint32_t *regions[] = {vmxon_region, vmcs_region};

    if (!(rdmsr(MSR_FEATURE_CONTROL) & FEATURE_LOCKED))
        wrmsr(MSR_FEATURE_CONTROL, FEATURE_LOCKED | FEATURE_VMX);
    WRITE_CR(4, READ_CR(4) | CR4_VMXE);
    *vmxon_region = *vmcs_region = (uint32_t)rdmsr(MSR_VMX_BASIC) & BASIC_REVISION;
    __asm__ volatile("vmxon %0; vmclear %1; vmptrld %1"
                     :
                     : "m"(regions[0]), "m"(regions[1])
                     : "cc", "memory");

    write_control(PIN_CONTROLS, MSR_VMX_TRUE_PINBASED_CTLS, PIN_INTERRUPT_EXITING);
    write_control(PROC_CONTROLS, MSR_VMX_TRUE_PROCBASED_CTLS, 0);
    write_control(ON_EXIT_CONTROLS, MSR_VMX_TRUE_EXIT_CTLS, ON_EXIT_HOST_64_BIT);
    write_control(ON_ENTRY_CONTROLS, MSR_VMX_TRUE_ENTRY_CTLS, ON_ENTRY_GUEST_64_BIT);
    vmwrite(VMCS_LINK_POINTER, UINT64_MAX);
    for (enum segment segment = ES; segment <= LDTR; segment++)
        write_segment(segment, 0, RIGHTS_UNUSABLE, 0);
    write_segment(CS, KERNEL_CODE, RIGHTS_CODE, UINT32_MAX);
    write_segment(TR, TASK, RIGHTS_BUSY_TSS, sizeof(tss) - 1);
    vmwrite(GUEST_CR0, READ_CR(0));
    vmwrite(GUEST_CR3, READ_CR(3));
    vmwrite(GUEST_CR4, READ_CR(4));
    vmwrite(GUEST_RFLAGS, RFLAGS_ONE);
    vmwrite(HOST_CR0, READ_CR(0));
    vmwrite(HOST_CR3, READ_CR(3));
    vmwrite(HOST_CR4, READ_CR(4));
    vmwrite(HOST_SELECTORS + 2 * CS, KERNEL_CODE);
    vmwrite(HOST_TR_SELECTOR, TASK);
}

/* The guest is one VMCALL. Prints the reason of its exit, or 0 if it could not be entered. */
static void run_guest(const char *name)
{
    const uint32_t *region = vmcs_region;
    uint64_t reason;

    __asm__ volatile("vmclear %1; vmptrld %1;"
                     "vmwrite %%rsp, %2;"
                     "lea 1f(%%rip), %0; vmwrite %0, %3;"
                     "lea 2f(%%rip), %0; vmwrite %0, %4;"
                     "vmlaunch;"
                     "xor %0, %0; jmp 3f;"
                     "1: vmcall;"
                     "2: vmread %5, %0;"
                     "3:"
                     : "=&r"(reason)
                     : "m"(region), "r"(RSP_AFTER_EXIT), "r"((uint64_t)GUEST_RIP),
                       "r"(RIP_AFTER_EXIT), "r"((uint64_t)VMEXIT_REASON)
                     : "cc", "memory");
    print("exit ");
    print(name);
    print_number((int64_t)reason);
    print("\n");
}

void try_vmx(void)
{
    port_out(PIC_MASK, 1, 0xff);
    make_guest();
    run_guest("undisturbed");
    wrmsr(MSR_APIC_SELF_IPI, 0x40);
    run_guest("interrupted");
}
