/*
 * What one CPU's TLB may still hold when its entries are tagged (the boot option pcid=on).
 *
 * Untagged, every CR3 write empties the TLB and none of this is needed. Tagged, the kernel root
 * table has PCID 0, a user root table has its slot's number, and nothing goes unless it is sent:
 *
 *   a slot's own tag   is flushed by the next CR3 write to it, if the slot has changed since
 *   the kernel's tag   is flushed as ever, by tlb_flush
 *   the outbound page  stays under the kernel's tag after use, and must go before a domain runs
 *
 * No emulator has a tagged TLB, so this file depends on nothing and is tested against a model.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CR3_KEEP_TLB (1ul << 63)

struct tlb_tags {
    bool is_current[256]; /* by slot: what is held under that tag is still true */
    bool holds_out_page;
};

/* For every CPU, when a present page of the slot changes, or its placement or owner does. */
static inline void tlb_slot_changed(struct tlb_tags *tags, unsigned slot)
{
    tags->is_current[slot] = false;
}

/* The CR3 with which to leave for ring 3 now. */
static inline uint64_t tlb_leave_for_ring3(struct tlb_tags *tags, uint64_t root, unsigned slot)
{
    uint64_t keep = tags->is_current[slot] ? CR3_KEEP_TLB : 0;

    tags->is_current[slot] = true;
    tags->holds_out_page = true;
    return root | slot | keep;
}

/* Whether the outbound page must be invalidated before leaving for a domain now. */
static inline bool tlb_leave_for_domain(struct tlb_tags *tags)
{
    bool holds = tags->holds_out_page;

    tags->holds_out_page = false;
    return holds;
}
