/*
 * A space is a root page table, and the processes whose slots it holds. Space 0 is the kernel's,
 * which has a root table for each CPU. Every process also has the space of its own number.
 *
 * Whoever changes a present entry has paused the CPUs that run in the space (sched/pause.h), and
 * first calls space_changed. Every CPU then flushes before it next uses the space.
 */
#pragma once

#include <arch/cpu.h>
#include <mm/account.h>

#define KEY_COUNT 16
#define KERNEL_SPACE (&spaces[KERNEL_TAG])

/* Guarded by the lock. A member leaves only while the CPUs that run in the space are paused. */
struct space {
    struct cap_group *members[KEY_COUNT]; /* by key; a process that is alone has key 0 */
    bool has_view;  /* its processes run on the window, so VMFUNC can lead in and out */
    unsigned tag;   /* in the TLB */
    uint64_t cr3;   /* without the tag: the window, or the root table's real address */
    uint64_t *root; /* NULL for the kernel's, or one that is not open */
};

extern struct space spaces[MAX_SPACES];

/* Set at boot: the pool that root tables then come from, or NULL, and its window (place/views.h).
 */
extern uint64_t *view_roots;
extern uint64_t view_window;

static inline unsigned space_number(const struct space *space)
{
    return (unsigned)(space - spaces);
}

/* False for want of memory. */
bool space_open(struct space *space, struct account *payer);
void space_close(struct space *space);

uint32_t space_free_keys(const struct space *space);

/* Makes a slot part of the space. NULL takes it out. */
void space_set_slot(struct space *space, uintptr_t base, const uint64_t *table);

void space_changed(const struct space *space);
extern uint64_t space_changes; /* how often that has been called */

/*
 * Frees an empty page table, once no CPU can still reach it. A CPU walks tables that it has cached
 * even while it is idle, and would mark a freed one's new contents as accessed.
 */
void space_retire_table(uint64_t *table);

/* At a safe point: flushes what this CPU must, and frees the tables that waited for it. */
void space_catch_up(void);
