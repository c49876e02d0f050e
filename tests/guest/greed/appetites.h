/* The things that a greedy program can take. */
#pragma once

#include <stdbool.h>

/* Takes a little more, and gives false if that was refused. */
typedef bool appetite(void);

/* NULL if there is none of that name. */
appetite *appetite_named(const char *name);
