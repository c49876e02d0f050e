/* Copying and removing files with all that is below them. Each reports its errors and gives 1. */
#pragma once

#include <stdbool.h>

/* A new file gets its source's permissions. With `keeps_times` it gets its times too. */
int tree_copy(const char *from, const char *to, bool keeps_times);
int tree_remove(const char *path);
