/* The steps of booting that have files of their own. */
#pragma once

/* The other CPUs begin in real mode, and then wait for errands: see arch/smp.h. */
extern const char trampoline[], trampoline_end[]; /* boot/other_cpus.S */
void cpus_start_this(void);
void cpus_start_others(void);

/* Starts procmgr from the first boot module, with every right and a pmo for each other module. */
void first_process_start(void);
