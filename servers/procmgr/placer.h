/*
 * Placement by profile: under `placement auto`, a thread samples every server's count of calls and
 * moves the servers as ranking.h and affinity.h decide. Pinned processes, procmgr and whatever has
 * registered no name are never moved. Everything here needs the lock.
 */
#pragma once

#include "table.h"

/* Whether a client's word is a placement, or PLACEMENT_IN_SPACE of a space. It needs no lock. */
bool placement_is_valid(uint32_t placement);

/* Notes where a process has started or moved to, and takes away what it may not keep there. */
void placer_arrived(struct process *process);

/*
 * Migrates, and remembers the placement for a restart. Gives whether the process has moved, or an
 * error of cap_group_migrate.
 */
long placer_move(struct process *process, uint32_t placement, struct migration_cost *cost);

/* An explicit request outranks the profile: frees the coldest server's key, and gives whether. */
bool placer_free_key(void);
