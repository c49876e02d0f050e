/*
 * Reaching a process's memory. The kernel's key opens everything, so no pointer is ever followed:
 * each is walked in the process's own tables, alike in each placement, and must name data that the
 * process could use in the same way. Code never passes, or a write() of a gate would leak a token.
 */
#pragma once

#include <object/cap_group.h>

/* Maps the absent page at `address` if the process is due one: else -EFAULT, or -ENOMEM. */
long user_fill(struct cap_group *group, uintptr_t address);

/*
 * Makes a present page writable if its region is, with a copy if a fork has shared it
 * (posix/fork.h). The first fork sets this. It may pause the process, so a write to its memory must
 * come at a safe point.
 */
extern bool (*user_unshare)(struct cap_group *group, uintptr_t address);

/* The page-table entry for `pointer`, or 0 if it may not be used so. */
uint64_t user_page(struct cap_group *group, const void *pointer, bool to_write);

/* The kernel's address for that byte, good to the end of its page. */
static inline void *user_byte(uint64_t entry, const void *pointer)
{
    return (char *)entry_frame(entry) + (uintptr_t)pointer % PAGE_BYTES;
}

/* Each gives 0 or -EFAULT. A range that has passed user_check cannot fail in the same call. */
long user_check(struct cap_group *group, const void *pointer, size_t size, bool to_write);
long copy_in(struct cap_group *group, void *to, const void *from, size_t size);
long copy_out(struct cap_group *group, void *to, const void *from, size_t size);
