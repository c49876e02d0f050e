/*
 * Placement by profile: under `placement auto`, a thread samples every server's count of calls and
 * moves the servers as ranking.h decides. Pinned processes, procmgr and whatever has registered no
 * name are never moved. Everything here needs the lock.
 */
#pragma once

#include "table.h"

/* Migrates, and remembers the placement for a restart. Results as for cap_group_migrate. */
long placer_move(struct process *process, enum placement placement, struct migration_cost *cost);

/* An explicit request outranks the profile: frees the coldest server's key, and gives whether. */
bool placer_free_key(void);
