/*
 * Copy-on-write. After a fork, parent and child map the same private frames, read-only, and each
 * has been promised all of its own. So the copy that a write calls for can always be made.
 *
 * Thread areas are never shared, because gates write to them and cannot wait for a pause.
 */
#pragma once

#include <object/cap_group.h>

/* Copies a bounded part. Gives 1 while there is more to do, and then 0 or an error. */
long fork_copy_some(struct cap_group *child, struct cap_group *parent);

/* For a page fault outside any gate, at a safe point. True if the thread should try again. */
bool fork_takes_fault(struct cap_group *group, uintptr_t address, uint64_t error);
