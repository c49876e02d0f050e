#include <arch/acpi.h>
#include <arch/apic.h>
#include <device/registers.h>

#define LEGACY_END 0x100000ul
#define CHIPSET_START 0xfec00000ul /* the APICs, the HPET, the MSI window and the firmware */
#define CHIPSET_END 0x100000000ul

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
bool is_device_memory(struct range range)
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
