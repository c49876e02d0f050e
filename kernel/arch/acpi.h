/* What the firmware's ACPI tables say about the machine, and the way to switch it off. */
#pragma once

#include <arch/layout.h>
#include <lib/base.h>

#define ISA_LINES 16

struct acpi_machine {
    uint32_t cpu_count;
    uint32_t apic_ids[MAX_CPUS];
    uint64_t ioapic;
    uint32_t isa_input[ISA_LINES]; /* the I/O APIC input that each ISA line is wired to */
    uint16_t timer_port;
    struct pci_space pci; /* with no buses if the firmware describes none */
};

extern struct acpi_machine acpi;

/* `rsdp` is the boot loader's copy of the root pointer. */
void acpi_init(const void *rsdp);

/* Returns if the firmware gives no way. */
void acpi_power_off(void);
