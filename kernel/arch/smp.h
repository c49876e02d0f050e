/* Starting the other CPUs. Until smp_release they only run what smp_run_on_each gives them. */
#pragma once

#include <lib/base.h>

/* `page` is a free page below 1 MiB, where they start in real mode. */
void smp_start(uint64_t page);

/* On every CPU, the boot CPU first, one at a time. */
void smp_run_on_each(void (*function)(void));

/* Every other CPU goes on to `function`, which does not return. */
void smp_release(void (*function)(void));
