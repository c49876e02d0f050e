/* What the kernel tells the process that hands out devices. */
#pragma once

#include <stdint.h>

#define DMA_MAX_BYTES 0x200000

/* PCI Express's memory-mapped configuration space (ECAM), for segment 0. */
struct pci_space {
    uint64_t physical; /* where bus 0 would be; each bus takes PCI_BUS_BYTES */
    uint32_t first_bus;
    uint32_t bus_count;
};

#define PCI_BUS_BYTES 0x100000ul

/* A device raises a message-signalled interrupt by writing `data` to `address`. */
struct msi_message {
    uint64_t address;
    uint64_t data;
};
