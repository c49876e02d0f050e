/* Copying and removing files with all that is below them. Each reports its errors and gives 1. */
#pragma once

#include <stdbool.h>

/* A new file gets its source's permissions, less the umask. `preserves` keeps them all, and times.
 */
int tree_copy(const char *from, const char *to, bool preserves);
int tree_remove(const char *path);
