/*
 * Views, by which VMFUNC takes a thread from one space to another.
 *
 * The monitor builds MONITOR_VIEWS nested page tables at its launch. They differ only in where a
 * few guest-physical pages lead, the windows: in view v, each shows root table v of a pool of its
 * own. A process whose CR3 names a window therefore changes its space by changing the view. One
 * whose CR3 names its root table's real address gains nothing from VMFUNC. The first window's pool
 * holds the root tables of all ring-3 spaces, by number.
 */
#pragma once

#include <lib/base.h>
#include <monitor.h>

/* Why VMFUNC carries no calls, or NULL if it does. */
extern const char *views_refused;

/* Before frames are handed out: sets the windows and pools aside, if this machine can use them. */
void views_reserve(struct monitor_views *views, uint64_t limit);

/* After the launch: tries and times a change of view, and decides whether to use it. */
void views_start(const struct monitor_views *views, bool is_launched);
