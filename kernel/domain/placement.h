/*
 * Where a process runs, and moving it while it does.
 *
 * A move swaps the syscall page and the entries of connections to other domains, and links or
 * unlinks one top-level page-table entry. It waits for nothing: threads that are stopped in the
 * process take their ring and key from it when they next run.
 */
#pragma once

#include <object/cap_group.h>

/* Why no process can be placed `kernel`, or NULL. Set at boot. */
extern const char *domains_refused;

/* The boot option scanner=off, which exists to show what the scanner is for. Set at boot. */
extern bool scanner_is_off;

/* Places a new process `user`. False for want of memory. */
bool placement_init(struct cap_group *group);

/*
 * Does a bounded part of the one step of a move into the kernel that grows with the process: giving
 * its pages a new key. Gives true when there is no more to do. Nothing can tell that it was called.
 */
bool placement_prepare(struct cap_group *group);

/* Moving to `user` never fails. */
long placement_move(struct cap_group *group, enum placement placement, struct migration_cost *cost);

/* The domain that has this key or exactly this PKRU, or NULL. */
struct cap_group *domain_with_key(unsigned key);
struct cap_group *domain_with_pkru(uint32_t pkru);

uint32_t placement_free_keys(void);
