/* What wc, grep and head share: they read the files named, or else standard input. */
#pragma once

#include <stdio.h>

/* `name` is NULL if no file was named. */
typedef void filter(FILE *input, const char *name, void *context);

/* Runs `function` on each of `names`, where "-" is standard input. Gives 1 if any was unreadable.
 */
int filter_inputs(int count, char **names, filter *function, void *context);
