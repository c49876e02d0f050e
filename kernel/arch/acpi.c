/* Offsets and names are those of the ACPI specification, chapter 5.2. */
#include <arch/acpi.h>
#include <arch/address.h>
#include <arch/power.h>
#include <arch/x86.h>

#define HEADER_BYTES 36
#define RSDP_REVISION 15
#define RSDP_RSDT 16
#define RSDP_XSDT 24
#define FADT_DSDT 40
#define FADT_PM1A_CONTROL 64
#define FADT_PM_TIMER 76
#define FADT_X_DSDT 140
#define FADT_X_PM1A_CONTROL 176 /* the address within a generic address structure */
#define FADT_X_PM_TIMER 212     /* likewise */
#define MADT_ENTRIES 44
#define MADT_CPU 0
#define MADT_CPU_ENABLED 1
#define MADT_IOAPIC 1
#define MADT_OVERRIDE 2
#define MADT_X2APIC_CPU 9
#define MCFG_ENTRIES 44
#define MCFG_ENTRY_BYTES 16
#define AML_BYTE_PREFIX 0x0a
#define AML_PACKAGE 0x12
#define SLP_EN (1u << 13)
#define SLP_TYP_SHIFT 10

struct acpi_machine acpi;
static uint16_t control_port;
static int sleep_type = -1;

static uint64_t field(const uint8_t *table, size_t offset, size_t size)
{
    uint64_t value = 0;

    memcpy(&value, table + offset, size);
    return value;
}

static size_t length_of(const uint8_t *table)
{
    return field(table, 4, 4);
}

static const uint8_t *find_table(const uint8_t *rsdp, const char *signature)
{
    size_t width = rsdp[RSDP_REVISION] >= 2 ? 8 : 4;
    const uint8_t *root = virtual_of(field(rsdp, width == 8 ? RSDP_XSDT : RSDP_RSDT, width));

    for (size_t at = HEADER_BYTES; at + width <= length_of(root); at += width) {
        const uint8_t *table = virtual_of(field(root, at, width));
        if (!memcmp(table, signature, 4))
            return table;
    }
    return NULL;
}

/* An entry is the base address, the segment, and the first and last bus. */
static void read_mcfg(const uint8_t *mcfg)
{
    for (size_t at = MCFG_ENTRIES; mcfg && at + MCFG_ENTRY_BYTES <= length_of(mcfg);
         at += MCFG_ENTRY_BYTES) {
        uint32_t first = mcfg[at + 10], last = mcfg[at + 11];
        if (field(mcfg, at + 8, 2) == 0 && first <= last && !acpi.pci.bus_count)
            acpi.pci = (struct pci_space){field(mcfg, at, 8), first, last - first + 1};
    }
}

/* Firmware may list a CPU in both kinds of entry, and fills empty sockets with an ID of all ones.
 */
static void add_cpu(uint32_t id, uint32_t no_id, uint8_t flags)
{
    for (uint32_t i = 0; i < acpi.cpu_count; i++)
        if (acpi.apic_ids[i] == id)
            return;
    if (id != no_id && (flags & MADT_CPU_ENABLED) && acpi.cpu_count < MAX_CPUS)
        acpi.apic_ids[acpi.cpu_count++] = id;
}

static void read_madt(const uint8_t *madt)
{
    for (uint32_t line = 0; line < ISA_LINES; line++)
        acpi.isa_input[line] = line;
    for (size_t at = MADT_ENTRIES; at + 2 <= length_of(madt) && madt[at + 1]; at += madt[at + 1]) {
        const uint8_t *entry = madt + at;
        if (entry[0] == MADT_CPU)
            add_cpu(entry[3], UINT8_MAX, entry[4]);
        if (entry[0] == MADT_X2APIC_CPU)
            add_cpu((uint32_t)field(entry, 4, 4), UINT32_MAX, entry[8]);
        if (entry[0] == MADT_IOAPIC && field(entry, 8, 4) == 0)
            acpi.ioapic = field(entry, 4, 4);
        if (entry[0] == MADT_OVERRIDE && entry[3] < ISA_LINES)
            acpi.isa_input[entry[3]] = (uint32_t)field(entry, 4, 4);
    }
}

/* \_S5 is a package of constants, so its first element can be had without an AML interpreter. */
static void read_dsdt(const uint8_t *dsdt)
{
    size_t length = length_of(dsdt);

    for (size_t at = HEADER_BYTES; at + 12 <= length; at++) {
        if (memcmp(dsdt + at, "_S5_", 4) != 0 || dsdt[at + 4] != AML_PACKAGE)
            continue;
        const uint8_t *first = dsdt + at + 7 + (dsdt[at + 5] >> 6);
        sleep_type = first[0] == AML_BYTE_PREFIX ? first[1] : first[0];
        return;
    }
}

/* Firmware may leave a 32-bit field 0 if it fills in the wide one that ACPI 2.0 added. */
static uint64_t fadt_address(const uint8_t *fadt, size_t narrow, size_t wide)
{
    uint64_t address = field(fadt, narrow, 4);

    return address || wide + 8 > length_of(fadt) ? address : field(fadt, wide, 8);
}

void acpi_init(const void *rsdp)
{
    const uint8_t *fadt = find_table(rsdp, "FACP"), *madt = find_table(rsdp, "APIC");

    if (!fadt || !madt)
        panic("the firmware has no ACPI table %s", fadt ? "APIC" : "FACP");
    uint64_t dsdt = fadt_address(fadt, FADT_DSDT, FADT_X_DSDT);
    control_port = (uint16_t)fadt_address(fadt, FADT_PM1A_CONTROL, FADT_X_PM1A_CONTROL);
    acpi.timer_port = (uint16_t)fadt_address(fadt, FADT_PM_TIMER, FADT_X_PM_TIMER);
    if (dsdt)
        read_dsdt(virtual_of(dsdt));
    read_madt(madt);
    read_mcfg(find_table(rsdp, "MCFG"));
    if (!acpi.ioapic || !acpi.timer_port)
        panic("the firmware names no I/O APIC or no ACPI timer");
}

void acpi_power_off(void)
{
    if (control_port && sleep_type >= 0)
        outw(control_port, (uint16_t)((unsigned)sleep_type << SLP_TYP_SHIFT | SLP_EN));
}
