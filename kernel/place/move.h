/*
 * Moving a process to another place while it runs.
 *
 * A move rewrites the syscall page, links or unlinks one top-level page-table entry, and asks again
 * what carries each connection. It waits for no call: threads that are stopped in the process take
 * their ring and key from it when they next run.
 */
#pragma once

#include <object/cap_group.h>

/* The boot option scanner=off, which exists to show what the scanner is for. Set at boot. */
extern bool scanner_is_off;

/* Gives a new process its syscall page and its own space, and places it `user`. */
bool place_first(struct cap_group *group);

/*
 * Does a bounded part of the one step of a move that grows with the process: giving its pages a new
 * key. Gives true when there is no more to do.
 */
bool place_prepare(struct cap_group *group, uint32_t placement);

/* Pauses the process, and the other end of each gate that comes or goes. `user` never fails. */
long place_move(struct cap_group *group, uint32_t placement, struct migration_cost *cost);
