/* A handler starts with the default rounding mode and flags, and what it does to them ends with it.
 */
#pragma once

#include <stdint.h>

struct number_state {
    uint32_t x87[7]; /* as FNSTENV lays it out */
    uint32_t sse;
};

void numbers_set_aside(struct number_state *saved);
void numbers_put_back(const struct number_state *saved);
