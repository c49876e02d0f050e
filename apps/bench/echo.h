/* The echo cases of `bench http`: what a server's idle connections add to an exchange. */
#pragma once

#include <stdbool.h>

/* Whether the command line asks for any case whose name ends with `arrangement`. */
bool echoes_are_wanted(const char *arrangement);

bool measure_echoes(const char *arrangement);
