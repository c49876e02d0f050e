/* Futexes, by a name that is unique to the word while anyone can wait on it. */
#pragma once

#include <object/cap_group.h>
#include <sched/next.h>

void futex_init(void);

/* As the system call, for the word that the current thread's `futex` describes. */
struct next futex_wait(uint32_t expected, deadline_t deadline, uint32_t flags);

/* Gives how many it woke. */
long futex_wake(uint64_t name, uint32_t most);

/* Processes can share a slot, so the name holds the process's number in place of that. */
static inline uint64_t futex_private_name(const struct cap_group *group, const uint32_t *word)
{
    return (uint64_t)group->number << SLOT_SHIFT | (uintptr_t)word % SLOT_BYTES;
}
