/*
 * For drivers. procmgr gives a PCI function to the one process that fills the line of
 * /etc/system.conf which names it, and keeps the configuration space and the MSI-X table itself.
 * Each call gives 0 or a negated error; ENODEV means that the caller has been given no device.
 */
#pragma once

#include <chcore/syscall.h>

#define PCI_CONFIG_BYTES 256
#define PCI_BARS 6

struct device_claim {
    uint8_t config[PCI_CONFIG_BYTES]; /* a copy of the configuration space */
    cap_t irq;                        /* raised by MSI-X vector 0 */
    void *dma;
    uint64_t dma_physical;
};

/*
 * Lets the device master the bus, and maps `dma_bytes` of contiguous memory. That memory is the
 * device's for good, and is as an earlier driver left it: reset the device before touching it.
 */
long device_claim(struct device_claim *claim, size_t dma_bytes);

/* Maps a memory BAR, uncached. EACCES: it holds the MSI-X table. ENOENT: there is no such BAR. */
long device_map_bar(unsigned bar, volatile void **registers, size_t *size);

/* The offset of the next capability `id` after the one at `after` (0 to begin), or 0. */
unsigned pci_find_capability(const uint8_t config[PCI_CONFIG_BYTES], uint8_t id, unsigned after);
