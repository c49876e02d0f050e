/*
 * PCI functions, through the memory-mapped configuration space. The firmware has numbered the
 * buses and placed the BARs; nothing is moved here. One thread at a time.
 */
#pragma once

#include <chcore/device.h>

struct pci_bar {
    uint64_t physical;
    uint64_t size; /* 0 unless it is whole pages of memory that the firmware has placed */
};

struct pci_function {
    volatile uint8_t *config;
    struct pci_bar bars[PCI_BARS];
    unsigned msix_bar; /* set by pci_route_msix */
};

/*
 * Takes the first function with these IDs that is not yet taken, and stops it mastering the bus.
 * A transitional virtio device also answers to the ID that it would have without legacy virtio.
 */
bool pci_take(struct pci_function *function, uint16_t vendor, uint16_t device);

/* Has MSI-X vector 0 send `message`. Gives 0 or a negated error; ENOTSUP without MSI-X. */
long pci_route_msix(struct pci_function *function, const struct msi_message *message);

/* Without this, a function can neither reach memory nor send a message. */
void pci_set_bus_master(const struct pci_function *function, bool on);

void pci_copy_config(const struct pci_function *function, uint8_t copy[PCI_CONFIG_BYTES]);
