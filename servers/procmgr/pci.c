/* Offsets and bits are those of the PCI specification's configuration space. */
#include "pci.h"

#include <string.h>

#include "report.h"

#define PCI_ID 0x00
#define PCI_COMMAND 0x04
#define PCI_HEADER_TYPE 0x0e
#define PCI_FIRST_BAR 0x10
#define PCI_SECONDARY_BUS 0x19
#define PCI_SUBSYSTEM_ID 0x2e
#define COMMAND_MEMORY 0x0002
#define COMMAND_BUS_MASTER 0x0004
#define COMMAND_INTX_DISABLE 0x0400
#define HEADER_BRIDGE 0x01
#define HEADER_MULTI_FUNCTION 0x80
#define BAR_IO 0x1
#define BAR_64_BIT 0x4
#define BAR_FLAGS 0xful
#define NO_VENDOR 0xffff

#define CAPABILITY_VENDOR 0x09
#define CAPABILITY_MSIX 0x11
#define MSIX_CONTROL 2
#define MSIX_TABLE 4
#define MSIX_ENABLE 0x8000
#define MSIX_BAR_MASK 7u

#define VIRTIO_VENDOR 0x1af4
#define VIRTIO_FIRST_TRANSITIONAL 0x1000
#define VIRTIO_FIRST_MODERN 0x1040

#define BUSES 256
#define SLOTS 32
#define FUNCTIONS 8
#define FUNCTION_BYTES 0x1000ul
#define MAX_FOUND 256

#define CONFIG16(config, offset) (*(volatile uint16_t *)((config) + (offset)))
#define CONFIG32(config, offset) (*(volatile uint32_t *)((config) + (offset)))

struct msix_entry {
    uint32_t address_low;
    uint32_t address_high;
    uint32_t data;
    uint32_t is_masked;
};

struct place {
    volatile uint8_t *config;
    uint32_t bus;
};

static struct place bridge_to[BUSES]; /* with no `config` for a bus that no bridge leads to */
static struct place found[MAX_FOUND]; /* with no `config` once taken */
static size_t found_count;

static long map_device(uint64_t physical, size_t size)
{
    long pmo = usys_pmo_create_device(physical, size);

    if (pmo < 0)
        return pmo;
    struct map_request request = {.size = size, .pmo = (cap_t)pmo, .flags = VM_READ | VM_WRITE};
    long address = usys_vmspace_map(CAP_SELF_VMSPACE, &request);
    usys_cap_close((cap_t)pmo);
    return address;
}

static void scan_slot(volatile uint8_t *slot, uint32_t bus)
{
    for (unsigned function = 0; function < FUNCTIONS; function++) {
        volatile uint8_t *config = slot + function * FUNCTION_BYTES;
        uint8_t type = 0;
        if (CONFIG16(config, PCI_ID) != NO_VENDOR) {
            type = config[PCI_HEADER_TYPE];
            bool is_bridge = (type & ~HEADER_MULTI_FUNCTION) == HEADER_BRIDGE;
            uint8_t behind = config[PCI_SECONDARY_BUS];
            if (is_bridge && behind > bus)
                bridge_to[behind] = (struct place){config, bus};
            if (!is_bridge && found_count < MAX_FOUND)
                found[found_count++] = (struct place){config, bus};
        }
        if (function == 0 && !(type & HEADER_MULTI_FUNCTION))
            return;
    }
}

/* Only buses that a bridge leads to are looked at. Each has a higher number than its bridge's. */
static void scan(void)
{
    struct pci_space space = {0};

    if (usys_pci_space(&space) < 0)
        return;
    for (uint32_t bus = space.first_bus; bus < space.first_bus + space.bus_count; bus++) {
        if (bus != space.first_bus && !bridge_to[bus].config)
            continue;
        long address = map_device(space.physical + bus * PCI_BUS_BYTES, PCI_BUS_BYTES);
        for (size_t slot = 0; address > 0 && slot < SLOTS; slot++)
            scan_slot((uint8_t *)address + slot * FUNCTIONS * FUNCTION_BYTES, bus);
    }
}

/* The bits of a BAR that can be set. The function must not be decoding addresses. */
static uint32_t writable_bits(volatile uint32_t *bar)
{
    uint32_t saved = *bar;

    *bar = UINT32_MAX;
    uint32_t bits = *bar;
    *bar = saved;
    return bits;
}

static void measure_bars(struct pci_function *function)
{
    volatile uint32_t *bars = &CONFIG32(function->config, PCI_FIRST_BAR);

    for (unsigned i = 0; i < PCI_BARS; i++) {
        struct pci_bar *bar = &function->bars[i];
        uint64_t value = bars[i];
        if (value & BAR_IO)
            continue;
        uint64_t bits = writable_bits(&bars[i]) & ~BAR_FLAGS;
        if ((value & BAR_64_BIT) && ++i < PCI_BARS) {
            value |= (uint64_t)bars[i] << 32;
            bits |= (uint64_t)writable_bits(&bars[i]) << 32;
        }
        bar->physical = value & ~BAR_FLAGS;
        bar->size = bits & -bits;
        if (!bar->physical || bar->size < PAGE_BYTES) /* its page could hold another's registers */
            bar->size = 0;
    }
}

/*
 * A virtio device that also has the legacy interface keeps its old ID, and gives its type as the
 * subsystem ID: see "PCI Device Discovery" in the virtio specification. It answers to the new ID
 * too if it has the registers of virtio 1.0, which vendor capabilities point to.
 */
static bool answers_to(volatile uint8_t *config, uint16_t vendor, uint16_t device)
{
    uint16_t own = CONFIG16(config, PCI_ID + 2);
    uint8_t copy[PCI_CONFIG_BYTES];

    if (CONFIG16(config, PCI_ID) != vendor)
        return false;
    if (vendor != VIRTIO_VENDOR || own < VIRTIO_FIRST_TRANSITIONAL || own >= VIRTIO_FIRST_MODERN ||
        device != VIRTIO_FIRST_MODERN + CONFIG16(config, PCI_SUBSYSTEM_ID))
        return own == device;
    pci_copy_config(&(struct pci_function){.config = config}, copy);
    if (pci_find_capability(copy, CAPABILITY_VENDOR, 0))
        return true;
    log_line("the device %04x:%04x is not used: it has only legacy virtio, and its driver needs "
             "virtio 1.0 (in QEMU, disable-modern=off)",
             vendor, own);
    return false;
}

/* A bridge passes a device's DMA and messages on only as a bus master, which firmware may omit. */
static void open_bridges(uint32_t bus)
{
    for (; bridge_to[bus].config; bus = bridge_to[bus].bus)
        CONFIG16(bridge_to[bus].config, PCI_COMMAND) |= COMMAND_MEMORY | COMMAND_BUS_MASTER;
}

bool pci_take(struct pci_function *function, uint16_t vendor, uint16_t device)
{
    static bool has_scanned;

    if (!has_scanned)
        scan();
    has_scanned = true;
    for (size_t i = 0; i < found_count; i++) {
        if (!found[i].config || !answers_to(found[i].config, vendor, device))
            continue;
        *function = (struct pci_function){.config = found[i].config};
        found[i].config = NULL;
        open_bridges(found[i].bus);
        CONFIG16(function->config, PCI_COMMAND) = COMMAND_INTX_DISABLE;
        measure_bars(function);
        pci_set_bus_master(function, false);
        return true;
    }
    return false;
}

long pci_route_msix(struct pci_function *function, const struct msi_message *message)
{
    uint8_t copy[PCI_CONFIG_BYTES];

    pci_copy_config(function, copy);
    unsigned msix = pci_find_capability(copy, CAPABILITY_MSIX, 0);
    if (!msix)
        return -ENOTSUP;
    uint32_t table = CONFIG32(function->config, msix + MSIX_TABLE);
    uint64_t offset = table & ~MSIX_BAR_MASK;
    function->msix_bar = table & MSIX_BAR_MASK;
    if (function->msix_bar >= PCI_BARS)
        return -ENOTSUP;
    struct pci_bar bar = function->bars[function->msix_bar];
    if (offset + sizeof(struct msix_entry) > bar.size)
        return -ENOTSUP;
    long address = map_device(bar.physical, bar.size);
    if (address < 0)
        return address;

    volatile struct msix_entry *entry = (void *)(address + offset);
    entry->is_masked = true;
    entry->address_low = (uint32_t)message->address;
    entry->address_high = (uint32_t)(message->address >> 32);
    entry->data = (uint32_t)message->data;
    CONFIG16(function->config, msix + MSIX_CONTROL) = MSIX_ENABLE;
    entry->is_masked = false;
    return usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)address, bar.size);
}

void pci_set_bus_master(const struct pci_function *function, bool on)
{
    CONFIG16(function->config, PCI_COMMAND) =
        COMMAND_INTX_DISABLE | COMMAND_MEMORY | (on ? COMMAND_BUS_MASTER : 0);
    (void)CONFIG16(function->config, PCI_COMMAND); /* the write has arrived once this returns */
}

void pci_copy_config(const struct pci_function *function, uint8_t copy[PCI_CONFIG_BYTES])
{
    for (size_t at = 0; at < PCI_CONFIG_BYTES; at += sizeof(uint32_t)) {
        uint32_t word = CONFIG32(function->config, at);
        memcpy(copy + at, &word, sizeof(word));
    }
}
