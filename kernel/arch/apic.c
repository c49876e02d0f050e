#include <arch/acpi.h>
#include <arch/apic.h>
#include <arch/cpu.h>
#include <arch/power.h>
#include <lib/options.h>

#define LAPIC(offset) (*(volatile uint32_t *)(FIXED_LAPIC + (offset)))
#define X2APIC_MSR(offset) (0x800 + (offset) / 16)
#define LAPIC_ID 0x020
#define LAPIC_TPR 0x080
#define LAPIC_EOI 0x0b0
#define LAPIC_SPURIOUS 0x0f0
#define LAPIC_ICR_LOW 0x300
#define LAPIC_ICR_HIGH 0x310
#define LAPIC_LVT_TIMER 0x320
#define LAPIC_LVT_LINT0 0x350
#define LAPIC_LVT_LINT1 0x360
#define LAPIC_TIMER_INITIAL 0x380
#define LAPIC_TIMER_CURRENT 0x390
#define LAPIC_TIMER_DIVIDE 0x3e0
#define LAPIC_ENABLE 0x100
#define DIVIDE_BY_1 0xb
#define ICR_PENDING 0x1000
#define ICR_ASSERT 0x4000
#define MASKED 0x10000
#define XAPIC_IDS 255 /* the next is the broadcast */

#define APIC_BASE_X2APIC 0x400ul
#define APIC_BASE_ENABLE 0x800ul
#define CPUID_1_ECX_X2APIC (1u << 21)
#define CPUID_7_EDX_ARCH_CAPABILITIES (1u << 29)
#define MSR_ARCH_CAPABILITIES 0x10a
#define HAS_XAPIC_DISABLE_STATUS (1ul << 21)
#define MSR_XAPIC_DISABLE_STATUS 0xbd
#define LEGACY_XAPIC_DISABLED 1

#define IOAPIC_SELECT (*(volatile uint32_t *)FIXED_IOAPIC)
#define IOAPIC_WINDOW (*(volatile uint32_t *)(FIXED_IOAPIC + 0x10))
#define IOAPIC_REDIRECTION 0x10
#define IOAPIC_AS_NMI 0x400

#define MSI_ADDRESS 0xfee00000ul
#define MSI_DESTINATION_SHIFT 12

#define PIC_MASTER_MASK 0x21
#define PIC_SLAVE_MASK 0xa1

bool apic_is_x2;
static uint64_t lapic_physical;

static uint32_t lapic_read(uint32_t offset)
{
    return apic_is_x2 ? x2apic_read(X2APIC_MSR(offset)) : LAPIC(offset);
}

static void lapic_write(uint32_t offset, uint64_t value)
{
    if (apic_is_x2)
        x2apic_write(X2APIC_MSR(offset), value);
    else
        LAPIC(offset) = (uint32_t)value;
}

/* Intel's firmware locks the APIC in x2APIC mode if SGX or TDX is on, and leaving it then faults.
 */
static bool is_locked(void)
{
    return cpuid(0).eax >= 7 && (cpuid(7).edx & CPUID_7_EDX_ARCH_CAPABILITIES) &&
           (rdmsr(MSR_ARCH_CAPABILITIES) & HAS_XAPIC_DISABLE_STATUS) &&
           (rdmsr(MSR_XAPIC_DISABLE_STATUS) & LEGACY_XAPIC_DISABLED);
}

static bool needs_x2apic(void)
{
    bool is_needed = is_locked() || boot_option_is("x2apic=on");

    for (uint32_t i = 0; i < acpi.cpu_count; i++)
        is_needed |= acpi.apic_ids[i] >= XAPIC_IDS;
    return is_needed && (cpuid(1).ecx & CPUID_1_ECX_X2APIC);
}

uint64_t apic_locate(void)
{
    uint64_t base = rdmsr(MSR_APIC_BASE);
    uint64_t disabled = base & ~(APIC_BASE_X2APIC | APIC_BASE_ENABLE);

    /* The modes form a ring, which is passed in one direction: disabled, xAPIC, x2APIC. */
    apic_is_x2 = needs_x2apic();
    if ((base & APIC_BASE_X2APIC) && !apic_is_x2)
        wrmsr(MSR_APIC_BASE, disabled);
    if (!(base & APIC_BASE_X2APIC) || !apic_is_x2)
        wrmsr(MSR_APIC_BASE, disabled | APIC_BASE_ENABLE);
    if (apic_is_x2)
        wrmsr(MSR_APIC_BASE, base | APIC_BASE_ENABLE | APIC_BASE_X2APIC);
    lapic_physical = ALIGN_DOWN(base, PAGE_BYTES);
    return lapic_physical;
}

void apic_start(void)
{
    outb(PIC_MASTER_MASK, 0xff);
    outb(PIC_SLAVE_MASK, 0xff);
    lapic_write(LAPIC_SPURIOUS, LAPIC_ENABLE | VECTOR_SPURIOUS);
    lapic_write(LAPIC_TPR, 0);
    lapic_write(LAPIC_LVT_LINT0, MASKED);
    lapic_write(LAPIC_LVT_LINT1, MASKED);
    lapic_write(LAPIC_TIMER_DIVIDE, DIVIDE_BY_1);
    lapic_write(LAPIC_LVT_TIMER, VECTOR_TIMER);
    this_cpu->apic_id = lapic_read(LAPIC_ID) >> (apic_is_x2 ? 0 : 24);
    if (cpus[0]->apic_id >= XAPIC_IDS)
        panic("devices cannot interrupt the boot CPU, whose APIC ID is %u", cpus[0]->apic_id);
}

/* An x2APIC has the destination in the upper half of one register, and is never busy. */
void apic_send(uint32_t apic_id, uint32_t message)
{
    while (!apic_is_x2 && (LAPIC(LAPIC_ICR_LOW) & ICR_PENDING))
        cpu_relax();
    if (!apic_is_x2)
        LAPIC(LAPIC_ICR_HIGH) = apic_id << 24;
    lapic_write(LAPIC_ICR_LOW, (uint64_t)apic_id << 32 | ICR_ASSERT | message);
}

void apic_end_of_interrupt(void)
{
    lapic_write(LAPIC_EOI, 0);
}

void apic_set_timer(uint32_t count)
{
    lapic_write(LAPIC_TIMER_INITIAL, count);
}

uint32_t apic_timer_left(void)
{
    return lapic_read(LAPIC_TIMER_CURRENT);
}

static void route_to_first_cpu(uint32_t line, uint32_t delivery)
{
    uint32_t low = IOAPIC_REDIRECTION + 2 * acpi.isa_input[line];

    IOAPIC_SELECT = low + 1;
    IOAPIC_WINDOW = cpus[0]->apic_id << 24;
    IOAPIC_SELECT = low;
    IOAPIC_WINDOW = delivery;
}

void apic_enable_line(uint32_t line, bool enabled)
{
    route_to_first_cpu(line, (VECTOR_FIRST_LINE + line) | (enabled ? 0 : MASKED));
}

void apic_line_as_nmi(uint32_t line)
{
    route_to_first_cpu(line, IOAPIC_AS_NMI);
}

struct msi_message apic_message(uint32_t vector)
{
    return (struct msi_message){MSI_ADDRESS | cpus[0]->apic_id << MSI_DESTINATION_SHIFT, vector};
}

bool apic_has_registers_in(uint64_t start, uint64_t end)
{
    return lapic_physical - start < end - start || acpi.ioapic - start < end - start;
}
