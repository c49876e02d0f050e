/* The root page tables: one for each CPU in the kernel, and the shared upper half of the others. */
#pragma once

#include <arch/cpu.h>

/* Builds the boot CPU's kernel root table, with a direct map up to `memory_end`, and loads it. */
void roots_init(uint64_t memory_end);

/* Builds the same for one more CPU, before there is any process. */
struct cpu *roots_add_cpu(void);

/* Maps a page of device registers at a FIXED_* address, for this CPU. */
void roots_map_device(uintptr_t address, uint64_t physical);

/* Unmaps the code that only booting needs. */
void roots_seal(void);

/* Fills a zeroed page as the root table of the process whose slot is under `slot_table`. */
void roots_fill_user(uint64_t *root, uintptr_t slot_base, const uint64_t *slot_table);

/* After a present entry in a slot has changed: for what its user root table left in the TLBs. */
void roots_slot_changed(uintptr_t slot_base);

/* Makes a slot part of every kernel root table; NULL takes it out. */
void roots_set_slot(uintptr_t slot_base, const uint64_t *slot_table);

/*
 * After a present entry that the kernel root tables lead to has changed, with the world stopped.
 * The other CPUs, idle ones too, flush before they next run a process.
 */
void roots_flush(void);
