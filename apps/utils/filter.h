/* What cat, grep, head, sha256sum and wc share: they read the files named, or standard input. */
#pragma once

#include <stdio.h>

/*
 * Reads one input, as a stream or by its descriptor. `name` is NULL if no file was named. Gives
 * NULL, or what went wrong; an error that the stream has noted is reported in either case.
 */
typedef const char *filter(FILE *input, const char *name, void *context);

/*
 * Runs `function` on each operand that read_options has left;
 * "-" is standard input. Gives 1 if any failed.
 */
int filter_inputs(int argc, char **argv, filter *function, void *context);
