/* Futexes, by a name that is unique to the word while anyone can wait on it. */
#pragma once

#include <lib/base.h>
#include <sched/next.h>

void futex_init(void);

/* As wait_on. */
struct next futex_wait(uint64_t name, deadline_t deadline, uint32_t flags);

/* Gives how many it woke. */
long futex_wake(uint64_t name, uint32_t most);
