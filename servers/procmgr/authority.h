/*
 * What a process may do beyond its own affairs. Everything here needs the table's lock.
 *
 * An *admin* may manage every process, change settings of the whole system and power off. The first
 * shell is one, and a child starts with its parent's authority. It gives that up when it becomes a
 * server, because from then on it acts on what strangers send it.
 *
 * The console's input belongs to the shell and to the jobs that it is waiting for.
 */
#pragma once

#include "table.h"

/* Records both, and gives the process the kernel's rights that go with them. */
void authority_set(struct process *process, bool admin, bool has_console);

/*
 * For good, and for its descendants too. A program of system.conf keeps what its line gives it,
 * and so do its own descendants.
 */
void authority_renounce(struct process *process);

/* Code that the rewriter wrote is not trusted, so a process that begins to run some renounces. */
void authority_enter_domain(struct process *process);

/* Takes the console from a process and its descendants, whose parent has ended. */
void authority_orphan(struct process *process);
