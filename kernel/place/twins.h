/*
 * Pages of code that have two versions: the rewritten one for a place with a key, and the program's
 * own for placement `user`, where it can read them.
 *
 * What was loaded and scanned is the rewritten version. Its twin is code only in `user`, so what it
 * holds matters only to whether VMFUNC can carry the calls there. The version that is not in use
 * lies at SLOT_TWINS, where the process can neither write, run nor unmap it.
 */
#pragma once

#include <object/thread.h>

long twins_add(struct cap_group *group, const struct code_twin *twin);

/* Puts the versions that suit its place in use. If it has started, it must be paused. */
void twins_follow_place(struct cap_group *group);

/* Moves a frame that was saved under the other version of the code to where it goes on in this. */
void twins_resume(const struct cap_group *group, struct thread *thread);
