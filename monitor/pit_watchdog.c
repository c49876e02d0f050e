#include "pit_watchdog.h"

#define PIT_HZ 1193182
#define PIT_COUNTER_0 0x40
#define PIT_CONTROL 0x43
#define PIT_PERIODIC_HIGH_BYTE 0x24 /* counter 0, mode 2, and only the count's high byte is set */
#define PIT_PERIOD (PIT_HZ / MONITOR_TICKS_PER_SECOND / 256 + 1)

#define MSR_APIC_BASE 0x1b
#define APIC_BASE_X2APIC 0x400
#define MSR_X2APIC_ICR 0x830
#define XAPIC_ADDRESS 0x100000 /* in the monitor's address space, whose lower half is free */
#define XAPIC_ICR_LOW (*(volatile uint32_t *)(XAPIC_ADDRESS + 0x300))
#define XAPIC_ICR_HIGH (*(volatile uint32_t *)(XAPIC_ADDRESS + 0x310))
#define ICR_NMI 0x4400
#define ICR_PENDING 0x1000

static bool is_x2apic;
static struct vcpu *first;

/*
 * KVM's PIT holds a tick back until the last one has had its EOI, which an NMI never gets, or until
 * the count is written.
 */
static void wind(void)
{
    port_out(PIT_COUNTER_0, 1, PIT_PERIOD);
}

bool pit_watchdog_init(void)
{
    uint64_t base = rdmsr(MSR_APIC_BASE);

    is_x2apic = base & APIC_BASE_X2APIC;
    port_out(PIT_CONTROL, 1, PIT_PERIODIC_HIGH_BYTE);
    wind();
    return host_map(&machine.arena, machine.host_root, XAPIC_ADDRESS, base, HOST_DEVICE);
}

void pit_watchdog_add(struct vcpu *vcpu)
{
    struct vcpu **end = &first;

    while (*end)
        end = &(*end)->next;
    *end = vcpu;
}

static void wait_for_xapic(void)
{
    while (XAPIC_ICR_LOW & ICR_PENDING)
        __asm__ volatile("pause");
}

static void send_nmi(uint32_t apic_id)
{
    if (is_x2apic) {
        wrmsr(MSR_X2APIC_ICR, (uint64_t)apic_id << 32 | ICR_NMI);
        return;
    }
    /* The kernel may have been stopped between the two writes of an IPI of its own. */
    uint32_t kernels_destination = XAPIC_ICR_HIGH;

    wait_for_xapic();
    XAPIC_ICR_HIGH = apic_id << 24;
    XAPIC_ICR_LOW = ICR_NMI;
    wait_for_xapic();
    XAPIC_ICR_HIGH = kernels_destination;
}

void pit_watchdog_tick(const struct vcpu *vcpu)
{
    if (vcpu != first)
        return;
    for (const struct vcpu *other = first->next; other; other = other->next)
        send_nmi(other->policy.kernel.apic_id);
    wind();
}
