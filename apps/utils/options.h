/* Options of one letter, which may stand anywhere before "--". */
#pragma once

#include <stdbool.h>

/*
 * `letters` are the options, each followed by a colon if it takes a value. Leaves only the operands
 * after argv[0], and gives the new argc. Exits for --help or a bad option.
 */
int read_options(int argc, char **argv, const char *letters);

bool has_option(char letter);
const char *option_value(char letter);

/* Calls `act` for each operand, of which there must be one. Gives 1 if any call did. */
int for_each_operand(int argc, char **argv, int (*act)(const char *operand));
