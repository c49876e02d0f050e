/*
 * Trying out, on this CPU, what the isolation of domains rests on: CPUID's word is not enough.
 * Each check borrows a gate of the shared IDT, so no other CPU may be taking traps.
 */
#pragma once

#include <lib/base.h>

/* A read in ring 0 under a denied key faults, and for that reason. */
bool check_keys_enforced(void);

/* The monitor refuses the kernel a read at `address`. */
bool check_monitor_hidden(const void *address);

/* The monitor breaks a loop that runs with interrupts off. */
bool check_watchdog_fires(void);

/* The opcodes that tokens may hold only if they are undefined here (see gate.h) do raise #UD. */
bool check_doubted_opcodes_fault(void);

/* With CR4.PCIDE on: each way in which arch/tlb.h drops a tagged entry really drops it. */
bool check_stale_entries_go(void);
