/*
 * Jobs: which processes are counted together when something runs short, and with what rank. The
 * kernel keeps the accounts. This is the policy, and the same rule for procmgr's own records.
 */
#pragma once

#include <uapi/types.h>

struct job {
    uint32_t leader; /* the pid of its first process, or 0 until that has one */
    enum rank rank;
};

struct spawn_order;

/* The job of a process that is about to be loaded. Call without the table's lock. */
struct job job_choose(const struct spawn_order *order, bool is_from_boot_image);

/* With the lock: whether the job may have one more record in the table of processes. */
bool job_may_grow(struct job job);
