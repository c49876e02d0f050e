/*
 * The memory domains of a process (uapi/epk.h), and the root tables that show them.
 *
 * A thread that holds domains of one group runs on that group's root table, and PKRU does the rest.
 * The first process to ask keeps those tables in the second window's pool, and changes between
 * them with VMFUNC. Any other asks the kernel.
 *
 * Keys repeat from group to group, so a thread that holds domains of several gets a root table of
 * its own instead. A page fault links one held domain into that, with the rights that it asked for.
 */
#pragma once

#include <object/thread.h>
#include <uapi/epk.h>

/* Guarded by the lock. A call without it reads only the roots of its own thread's group. */
struct epk {
    struct vmspace *memory[EPK_GROUPS];        /* each is made at its group's first mapping */
    uint64_t *roots[EPK_GROUPS + MAX_THREADS]; /* by group, and then the mixed ones by thread */
    bool has_pool;
    uint32_t cleared; /* how many of the roots have gone, once the process is dead */
};

/* Each gives 0 or an error. */
long epk_start(struct cap_group *group);
long epk_open_group(struct cap_group *group, uint32_t number);
long epk_begin_mixing(struct cap_group *group, uint32_t index);

/* Empties a thread's mixed root table, while that thread is stopped. */
void epk_unmix(struct cap_group *group, uint32_t index);

uint32_t epk_rights(const struct cap_group *group, uint32_t index, uint32_t domain);

/* The entry of a page in a domain that the current thread holds, filled if need be; or 0. */
uint64_t epk_page(struct cap_group *group, uintptr_t address);

/* The CR3 for the current thread, without a tag. For the window, it also gives the view. */
uint64_t epk_root(const struct cap_group *group, uint32_t *view);

/* Frees a part of a dead process's domains; true when that was the last. */
bool epk_clear_some(struct cap_group *group);
