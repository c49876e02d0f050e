/* Finds out who calls whom, and asks affinity.h about a process's space. All needs the lock. */
#pragma once

#include "table.h"

/* Whether `placement auto` may move it at all. */
bool is_movable(const struct process *process);

/* For a process that is about to become `shared`: the space to try first, or 0 for any. */
uint32_t spaces_choose(const struct process *process);

/* Offers `move` each movable server that is being called and would be better off in some space. */
void spaces_regroup(void (*move)(struct process *process, uint32_t space));
