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

/* Gives a zeroed page what every root table of ring 3 needs, to enter the kernel. */
void roots_fill_user(uint64_t *root);
