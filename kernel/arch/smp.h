/* The other CPUs while booting. Until smp_release they only run what they are given. */
#pragma once

#include <lib/base.h>

/* Where each arrives, under its own root table and on its own stack. */
_Noreturn void smp_await_errands(void);

/* On every CPU, the boot CPU first, one at a time. */
void smp_run_on_each(void (*function)(void));

/* Every other CPU goes on to `function`, which does not return. */
void smp_release(void (*function)(void));
