#include <arch/lock.h>
#include <mm/page_table.h>
#include <mm/roots.h>
#include <mm/space.h>

/* This lies in the table itself. Both words are even, so the CPU takes them for absent entries. */
struct retired_table {
    struct retired_table *next;
    uint64_t awaited; /* from bit 1 up, the CPUs that have yet to catch up */
};

_Static_assert(MAX_SPACES == TLB_TAGS && FIRST_SHARED_SPACE > VIEWS_TAG, "a tag for each");

struct space spaces[MAX_SPACES];
uint64_t *view_roots;
uint64_t view_window;
uint64_t space_changes;
static struct retired_table *retired;

bool space_open(struct space *space, struct account *payer)
{
    space->root = view_roots ? view_roots + (size_t)space_number(space) * TABLE_ENTRIES
                             : frame_alloc(payer, 0);
    if (space->root)
        roots_fill_user(space->root);
    return space->root;
}

void space_close(struct space *space)
{
    space_changed(space);
    if (view_roots)
        memset(space->root, 0, (MAX_PROCESSES + 1) * sizeof(*space->root));
    else
        frame_put(space->root);
    *space = (struct space){0};
}

uint32_t space_free_keys(const struct space *space)
{
    uint32_t count = 0;

    for (unsigned key = 1; key < KEY_COUNT; key++)
        count += !space->members[key];
    return count;
}

void space_set_slot(struct space *space, uintptr_t base, const uint64_t *table)
{
    if (!table)
        space_changed(space);
    for_each_cpu(cpu)
        (space->root ?: cpu->root)[base >> SLOT_SHIFT] = table ? physical_of(table) | PTE_TABLE : 0;
}

void space_changed(const struct space *space)
{
    space_changes++;
    for_each_cpu(cpu) {
        cpu->tlb.is_current[space_number(space)] = false;
        cpu->tlb.views_are_stale |= space->has_view;
        __atomic_fetch_or(&cpu->flags, CPU_MUST_LOOK, __ATOMIC_SEQ_CST);
    }
}

/* A quiet CPU runs under the kernel's root table, so nothing stale of other spaces is in use. */
static bool is_behind(const struct cpu *cpu)
{
    return cpu->is_quiet ? !cpu->tlb.is_current[KERNEL_TAG] : cpu->flags & CPU_MUST_LOOK;
}

void space_retire_table(uint64_t *table)
{
    uint64_t awaited = 0;

    for_each_cpu(cpu) {
        awaited |= (uint64_t)is_behind(cpu) << (cpu->number + 1);
        if (is_behind(cpu) && !cpu->thread && cpu != this_cpu->self)
            poke(cpu); /* one that has a thread comes by itself, at its next tick */
    }
    if (!awaited) {
        frame_put(table);
        return;
    }
    frame_recharge(table, KERNEL_ACCOUNT);
    *(struct retired_table *)table = (struct retired_table){retired, awaited};
    retired = (struct retired_table *)table;
}

void space_catch_up(void)
{
    this_cpu->tlb.is_current[VIEWS_TAG] &= !this_cpu->tlb.views_are_stale;
    this_cpu->tlb.views_are_stale = false;
    if (!this_cpu->tlb.is_current[KERNEL_TAG]) {
        this_cpu->tlb.is_current[KERNEL_TAG] = true;
        this_cpu->events.tlb_flushes++;
        tlb_flush();
    }
    for (struct retired_table **link = &retired, *table; (table = *link) != NULL;) {
        table->awaited &= ~(2ul << this_cpu->number);
        if (table->awaited) {
            link = &table->next;
        } else {
            *link = table->next;
            frame_put(table);
        }
    }
}
