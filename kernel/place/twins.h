/*
 * Pages of code that have two versions: the rewritten one for a domain, and the program's own for
 * ring 3, where it can read them.
 *
 * What was loaded and scanned is the domain's version. Its twin needs no scan, because it is code
 * only while the process is in ring 3. The version that is not in use lies at SLOT_TWINS, where the
 * process can neither write, run nor unmap it.
 */
#pragma once

#include <object/cap_group.h>

long twins_add(struct cap_group *group, const struct code_twin *twin);

/* Puts the versions that suit its place in use. If it has started, it must be paused. */
void twins_follow_place(struct cap_group *group);
