#include <arch/acpi.h>
#include <arch/apic.h>
#include <arch/clock.h>
#include <arch/log.h>
#include <arch/multiboot.h>
#include <arch/power.h>
#include <init/init.h>
#include <lib/options.h>
#include <mm/frame.h>
#include <mm/roots.h>

/* The pauses of the start-up sequence in Intel's manual, volume 3A, section 8.4.4. */
#define AFTER_INIT_NS (10 * NS_PER_MS)
#define AFTER_STARTUP_NS 200000
#define PATIENCE_NS (10 * NS_PER_SECOND)

/* For boot/other_cpus.S: the root table of the CPU that is starting. */
uint64_t starting_root;

void cpus_start_this(void)
{
    cpu_start();
    roots_map_device(FIXED_LAPIC, apic_locate());
    roots_map_device(FIXED_IOAPIC, acpi.ioapic);
    apic_start();
}

static void wait_for(deadline_t ns)
{
    for (deadline_t end = clock_now() + ns; clock_now() < end;)
        cpu_relax();
}

static void start_one(uint32_t apic_id, uint64_t page)
{
    struct cpu *cpu = roots_add_cpu();
    deadline_t end = clock_now() + PATIENCE_NS;

    cpu->apic_id = apic_id;
    cpu->errand = cpus_start_this;
    starting_root = physical_of(cpu->root);
    for (int i = 0; i < 2; i++) {
        apic_send(apic_id, APIC_STARTUP | (uint32_t)(page / PAGE_BYTES));
        wait_for(AFTER_STARTUP_NS);
    }
    while (cpu->errand) {
        if (clock_now() > end)
            panic("the CPU with APIC ID %u does not start; try the boot option smp=off", apic_id);
        cpu_relax();
    }
}

void cpus_start_others(void)
{
    uint64_t page = boot_info.low_page;
    uint32_t self = this_cpu->apic_id;

    if (apic_is_x2 || boot_option_is("x2apic=on"))
        log_line(apic_is_x2 ? "x2APIC is on" : "x2APIC stays off, because this CPU has none");
    if (acpi.cpu_count < 2 || boot_option_is("smp=off"))
        return;
    if (!page)
        panic("no memory below 1 MiB to start the other CPUs in; try the boot option smp=off");
    memcpy(virtual_of(page), trampoline, (size_t)(trampoline_end - trampoline));
    for (uint32_t i = 0; i < acpi.cpu_count; i++)
        if (acpi.apic_ids[i] != self)
            apic_send(acpi.apic_ids[i], APIC_INIT);
    wait_for(AFTER_INIT_NS);
    for (uint32_t i = 0; i < acpi.cpu_count && cpu_count < MAX_CPUS; i++)
        if (acpi.apic_ids[i] != self)
            start_one(acpi.apic_ids[i], page);
}
