/* Device registers, DMA memory and interrupts. Which driver gets which is procmgr's business. */
#include <arch/acpi.h>
#include <arch/apic.h>
#include <arch/x86.h>
#include <init/multiboot.h>
#include <object/irq.h>
#include <syscall/syscall.h>

#define LEGACY_END 0x100000ul
#define CHIPSET_START 0xfec00000ul /* the APICs, the HPET, the MSI window and the firmware */
#define CHIPSET_END 0x100000000ul
#define CPUID_ADDRESS_SIZES 0x80000008

static bool overlap(struct range a, struct range b)
{
    return a.start < b.end && b.start < a.end;
}

static bool is_pci_space(struct range range)
{
    uint64_t start = acpi.pci.physical + acpi.pci.first_bus * PCI_BUS_BYTES;

    return range.start >= start && range.end <= start + acpi.pci.bus_count * PCI_BUS_BYTES;
}

/* Firmware leaves the windows of PCI devices out of its memory map, and lists all RAM there. */
static bool is_device_memory(struct range range)
{
    if (is_pci_space(range))
        return true;
    if (range.start < LEGACY_END || overlap(range, (struct range){CHIPSET_START, CHIPSET_END}) ||
        apic_has_registers_in(range.start, range.end))
        return false;
    for (size_t i = 0; i < boot_info.listed_count; i++)
        if (overlap(range, boot_info.listed[i]))
            return false;
    return true;
}

long sys_pci_space(struct pci_space *space)
{
    TRY(require_system_right());
    return acpi.pci.bus_count ? copy_out(caller(), space, &acpi.pci, sizeof(*space)) : -ENODEV;
}

long sys_pmo_create_device(uint64_t physical, size_t size)
{
    uint64_t limit = 1ul << (cpuid(CPUID_ADDRESS_SIZES).eax & 0xff);

    TRY(require_system_right());
    if (!size || !IS_ALIGNED(physical | size, PAGE_BYTES) || physical >= limit ||
        size > MIN(limit - physical, SLOT_BYTES))
        return -EINVAL;
    if (!is_device_memory((struct range){physical, physical + size}))
        return -EACCES;
    struct pmo *pmo = pmo_create_fixed(physical, size);
    if (!pmo)
        return -ENOMEM;
    pmo->is_device = true;
    return cap_install(&caller()->caps, pmo, RIGHT_READ | RIGHT_WRITE);
}

long sys_pmo_create_dma(size_t size, uint64_t *physical)
{
    TRY(require_system_right());
    if (!size || size > DMA_MAX_BYTES)
        return -EINVAL;
    TRY(user_check(caller(), physical, sizeof(*physical), true));
    TRY(cap_next_free(&caller()->caps));
    struct pmo *pmo = pmo_create_contiguous(ALIGN_UP(size, PAGE_BYTES));
    if (!pmo)
        return -ENOMEM;
    copy_out(caller(), physical, &pmo->fixed_address, sizeof(*physical));
    return cap_install(&caller()->caps, pmo, RIGHT_READ | RIGHT_WRITE);
}

long sys_irq_create_msi(struct msi_message *message)
{
    struct irq *irq;

    TRY(require_system_right());
    TRY(user_check(caller(), message, sizeof(*message), true));
    TRY(cap_next_free(&caller()->caps));
    TRY(irq_create_msi(&irq));
    struct msi_message out = apic_message(VECTOR_FIRST_LINE + irq->line);
    copy_out(caller(), message, &out, sizeof(out));
    return cap_install(&caller()->caps, irq, RIGHT_READ);
}
