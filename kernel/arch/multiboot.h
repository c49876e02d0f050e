/* What the boot loader found. Everything is copied, so its own memory can be given away. */
#pragma once

#include <lib/base.h>

#define MAX_RANGES 256
#define MAX_MODULES (1 + MAX_BOOT_ARCHIVES) /* the first process, then the archives */

struct range {
    uint64_t start;
    uint64_t end;
};

struct boot_info {
    struct range free[MAX_RANGES]; /* whole pages that hold neither the kernel nor a module */
    size_t free_count;
    struct range ram[MAX_RANGES]; /* whole pages that are memory and no device, free or not */
    size_t ram_count;
    struct range listed[MAX_RANGES]; /* covers all of the firmware's memory map, of any type */
    size_t listed_count;
    struct range modules[MAX_MODULES];
    size_t module_count;
    uint64_t memory_end; /* of everything that the direct map must reach */
    uint64_t low_page;   /* a free page that real mode can reach, or 0 */
    uint8_t rsdp[36];
};

extern struct boot_info boot_info;

/* Gets the boot options too. Gives what is wrong, or NULL: there is no log to panic to yet. */
const char *multiboot_read(const void *information);

/* Takes `size` bytes below `limit` out of the free ranges. */
uint64_t multiboot_claim(size_t size, uint64_t limit);
