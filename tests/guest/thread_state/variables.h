/* Thread-local variables of every kind. */
#pragma once

#include <stdbool.h>

extern _Thread_local int counter; /* starts as FIRST_COUNT */

#define FIRST_COUNT 41

/* Whether this thread's are all aligned and as their definitions say. It then changes them. */
bool take_fresh_variables(void);
