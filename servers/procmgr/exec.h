/*
 * exec. The record stays, and gets a new process of the kernel's with the same pid. The old one,
 * its predecessor, lives on until its files have been taken over. Needs the table's lock.
 */
#pragma once

#include "loader.h"
#include "table.h"

/* Starts `loaded` in the place of the caller, whose thread this is. A failure changes nothing. */
long exec_replace(struct process *process, const struct loaded *loaded);

/* Forgets the predecessor, if there is one that has ended; with `force` it is ended first. */
void exec_collect(struct process *process, bool force);
