/* Starting the CPUs. The others then wait for errands: see arch/smp.h. */
#pragma once

void cpus_start_this(void);

/* They begin in real mode, in a copy of the trampoline. */
void cpus_start_others(const char *trampoline, const char *trampoline_end);
