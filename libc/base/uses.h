/* What this process has declared that it uses. See <chcore/uses.h>. */
#pragma once

#include <chcore/uses.h>

/* For a function that touches some state, and is called only if declared_uses has its bit. */
#define GUARDED_BY_USES __attribute__((section(USES_GUARDED_SECTION), noinline))

/* The program's word, less what the CPU lacks. */
extern uint32_t declared_uses;

/* For _start. */
void declare_uses(void);
