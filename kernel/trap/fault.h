/* Telling a process that it has done something fatal. A report holds addresses, and no register. */
#pragma once

#include <object/thread.h>
#include <process/process.h>
#include <sched/next.h>

/*
 * The one way to deliver a fault of the current thread, after a safe point: it reports the reason
 * and ends `group`. If nobody can be blamed, `group` is NULL and the thread's call fails instead.
 * The thread's frame says where it was, and `address` is what it tried to reach, or 0.
 */
__attribute__((format(printf, 4, 5))) struct next fault(struct cap_group *group, int status,
                                                        uintptr_t address, const char *format, ...);

/* These find the words for what the CPU has raised, and then call that. */
struct next fault_on_exception(struct cap_group *group);
struct next fault_on_page(struct cap_group *group, uintptr_t address);
