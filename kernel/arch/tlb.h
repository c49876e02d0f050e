/*
 * What one CPU's TLB may still hold.
 *
 * With PCID, each space has a tag, and nothing leaves the TLB unless it is sent:
 *
 * - A ring-3 space's tag is flushed by the next CR3 write to it, if the space has changed since.
 * - The kernel's tag is flushed by tlb_flush, before this CPU next runs any process.
 * - The views' tag serves all spaces that VMFUNC joins, since that leaves CR3 as it is. The CPU
 *   keeps each view's entries apart, and a CR3 write drops those of them all.
 * - The outbound page stays under the kernel's tag after use, and must go before a domain runs.
 *
 * Without PCID every CR3 write empties the TLB, and only the second rule matters. No emulator has a
 * tagged TLB, so this file depends on nothing and is tested against a model.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define CR3_KEEP_TLB (1ul << 63)
#define TLB_TAGS 512
#define KERNEL_TAG 0
#define VIEWS_TAG 256

struct tlb_tags {
    bool is_current[TLB_TAGS]; /* what is held under that tag is still true */
    bool views_are_stale;      /* others set this instead, since this CPU may be using that tag */
    bool holds_out_page;
};

/* The CR3 with which to leave for ring 3 now. */
static inline uint64_t tlb_leave_for_ring3(struct tlb_tags *tags, uint64_t root, unsigned tag)
{
    uint64_t keep = tags->is_current[tag] ? CR3_KEEP_TLB : 0;

    tags->is_current[tag] = true;
    tags->holds_out_page = true;
    return root | tag | keep;
}

/* Whether the outbound page must be invalidated before leaving for a domain now. */
static inline bool tlb_leave_for_domain(struct tlb_tags *tags)
{
    bool holds = tags->holds_out_page;

    tags->holds_out_page = false;
    return holds;
}
