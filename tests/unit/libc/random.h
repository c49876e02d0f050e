#pragma once

#include <stddef.h>
#include <stdint.h>

/* A seeded xorshift generator. */
static inline size_t random_below(size_t limit)
{
    static uint64_t state = 0x9e3779b97f4a7c15;

    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state % limit;
}
