#include <arch/acpi.h>
#include <arch/apic.h>
#include <arch/cpu.h>

#define LAPIC(offset) (*(volatile uint32_t *)(FIXED_LAPIC + (offset)))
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

#define APIC_BASE_X2APIC 0x400ul
#define APIC_BASE_ENABLE 0x800ul

#define IOAPIC_SELECT (*(volatile uint32_t *)FIXED_IOAPIC)
#define IOAPIC_WINDOW (*(volatile uint32_t *)(FIXED_IOAPIC + 0x10))
#define IOAPIC_REDIRECTION 0x10
#define IOAPIC_AS_NMI 0x400
#define IOAPIC_TO_ALL 0xff000000

#define MSI_ADDRESS 0xfee00000ul
#define MSI_DESTINATION_SHIFT 12

#define PIC_MASTER_MASK 0x21
#define PIC_SLAVE_MASK 0xa1

static uint64_t lapic_physical;

uint64_t apic_locate(void)
{
    uint64_t base = rdmsr(MSR_APIC_BASE);

    /* The only way from x2APIC mode back to xAPIC is through "disabled". */
    if (base & APIC_BASE_X2APIC)
        wrmsr(MSR_APIC_BASE, base & ~(APIC_BASE_X2APIC | APIC_BASE_ENABLE));
    wrmsr(MSR_APIC_BASE, (base & ~APIC_BASE_X2APIC) | APIC_BASE_ENABLE);
    lapic_physical = ALIGN_DOWN(base, PAGE_BYTES);
    return lapic_physical;
}

void apic_start(void)
{
    outb(PIC_MASTER_MASK, 0xff);
    outb(PIC_SLAVE_MASK, 0xff);
    LAPIC(LAPIC_SPURIOUS) = LAPIC_ENABLE | VECTOR_SPURIOUS;
    LAPIC(LAPIC_TPR) = 0;
    LAPIC(LAPIC_LVT_LINT0) = MASKED;
    LAPIC(LAPIC_LVT_LINT1) = MASKED;
    LAPIC(LAPIC_TIMER_DIVIDE) = DIVIDE_BY_1;
    LAPIC(LAPIC_LVT_TIMER) = VECTOR_TIMER;
    this_cpu->apic_id = LAPIC(LAPIC_ID) >> 24;
}

void apic_send(uint32_t apic_id, uint32_t message)
{
    while (LAPIC(LAPIC_ICR_LOW) & ICR_PENDING)
        cpu_relax();
    LAPIC(LAPIC_ICR_HIGH) = apic_id << 24;
    LAPIC(LAPIC_ICR_LOW) = ICR_ASSERT | message;
}

void apic_end_of_interrupt(void)
{
    LAPIC(LAPIC_EOI) = 0;
}

void apic_set_timer(uint32_t count)
{
    LAPIC(LAPIC_TIMER_INITIAL) = count;
}

uint32_t apic_timer_left(void)
{
    return LAPIC(LAPIC_TIMER_CURRENT);
}

void apic_enable_line(uint32_t line, bool enabled)
{
    uint32_t low = IOAPIC_REDIRECTION + 2 * acpi.isa_input[line];

    IOAPIC_SELECT = low + 1;
    IOAPIC_WINDOW = cpus[0]->apic_id << 24;
    IOAPIC_SELECT = low;
    IOAPIC_WINDOW = (VECTOR_FIRST_LINE + line) | (enabled ? 0 : MASKED);
}

struct msi_message apic_message(uint32_t vector)
{
    return (struct msi_message){MSI_ADDRESS | cpus[0]->apic_id << MSI_DESTINATION_SHIFT, vector};
}

bool apic_has_registers_in(uint64_t start, uint64_t end)
{
    return lapic_physical - start < end - start || acpi.ioapic - start < end - start;
}

void apic_line_as_nmi(uint32_t line)
{
    uint32_t low = IOAPIC_REDIRECTION + 2 * acpi.isa_input[line];

    IOAPIC_SELECT = low + 1;
    /* With smp=off, a broadcast would wake the CPUs that the firmware left halted. */
    IOAPIC_WINDOW = cpu_count > 1 ? IOAPIC_TO_ALL : cpus[0]->apic_id << 24;
    IOAPIC_SELECT = low;
    IOAPIC_WINDOW = IOAPIC_AS_NMI;
}
