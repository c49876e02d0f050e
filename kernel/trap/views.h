/* What leaving for ring 3 has to do where gates, bridges or memory domains need it. */
#pragma once

#include <arch/entry.h>
#include <object/area.h>
#include <object/epk.h>

/* The kernel runs rightly under any view, so it changes that only for the process that is next. */
static ALWAYS_INLINE void change_view(uint32_t view)
{
    this_cpu->events.view_changes++;
    exit_change_view(view);
}

static ALWAYS_INLINE void prepare_gates(struct space *space)
{
    /* Gates in ring 3 believe GS, which any domain and some other processes can set. */
    if (space->has_view || !space->members[0])
        __asm__ volatile("listed_gs_%=: wrgsbase %0"
                         :
                         : "r"(this_cpu->index->thread_offset + GS_BIAS));
    if (space->has_view && !(this_entry->is_in_view && this_entry->space == space))
        change_view(space_number(space));
    this_entry->is_in_view = space->has_view;
    this_entry->space = space;
}

/* Gives the root table to leave with. All of one process's share the tag of its space. */
static inline uint64_t prepare_memory_domains(const struct space *space)
{
    uint32_t view = EPK_GROUPS;

    if (!space->members[0] || !space->members[0]->epk)
        return space->cr3;
    uint64_t root = epk_root(space->members[0], &view);
    if (view < EPK_GROUPS)
        change_view(view);
    if (this_cpu->epk_root != root)
        this_cpu->tlb.is_current[space->tag] = false;
    return this_cpu->epk_root = root;
}
