/*
 * The baseline of `bench domains`: regions that take turns at the CPU's keys, as in libmpk. When no
 * key is free, the region that was used least recently gives up its own, and the page tables of
 * both are rewritten. For one thread, in a process that has called alloc_domains.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct keyed_region {
    void *memory;
    size_t bytes;
    uint32_t key;
};

/* Each gives false if the kernel refused. A new region is open to nobody. */
bool rekey_map(struct keyed_region *region, size_t bytes);
bool rekey_begin(struct keyed_region *region);
void rekey_end(void);
