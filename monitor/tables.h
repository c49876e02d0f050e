/* The monitor's page allocator, the nested page tables and its own. Tested on the host. */
#pragma once

#include "monitor.h"

#define PAGE 4096ul
#define HIDDEN_RANGES 4

/* Pages that are contiguous, both virtually and physically, and never given back. */
struct arena {
    uint64_t next;
    uint64_t end;
    uint64_t to_physical; /* what to add to an address */
};

/* Gives zeroed pages, or NULL. */
void *arena_take(struct arena *arena, size_t pages);

static inline uint64_t arena_physical(const struct arena *arena, const void *page)
{
    return (uint64_t)page + arena->to_physical;
}

/* The bits of an entry, apart from its address and "large page", which is bit 7 in both formats. */
struct nested_format {
    uint64_t table;
    uint64_t ram;
    uint64_t device;
};

struct nested_layout {
    struct monitor_range hidden[HIDDEN_RANGES];
    const struct monitor_range *ram;
    size_t ram_count;
    unsigned address_bits; /* at most 48 */
};

/* The most that nested_build takes. */
size_t nested_pages(unsigned address_bits, size_t ram_count);

/* Maps every address that is not hidden to itself, in the largest pages that fit; or gives NULL. */
uint64_t *nested_build(struct arena *arena, const struct nested_layout *layout,
                       const struct nested_format *format);

enum host_page {
    HOST_DATA,
    HOST_CODE,
    HOST_DEVICE
};

/* A copy of `root`, which hides the windows, in which they lead to that view's pages; or NULL. */
uint64_t *nested_view(struct arena *arena, const uint64_t *root, const struct monitor_views *views,
                      size_t view, const struct nested_format *format);

/* Adds a supervisor page, which no PKRU can deny: it is either code or writable. */
bool host_map(struct arena *arena, uint64_t *root, uint64_t address, uint64_t physical,
              enum host_page kind);
