/* Seeded inputs for the property tests. */
#pragma once

#include <stdlib.h>

#include "apps/httpd/text.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))

static inline size_t random_below(uint64_t *seed, size_t limit)
{
    *seed = *seed * 6364136223846793005 + 1442695040888963407;
    return (*seed >> 33) % limit;
}

/* Appends up to `most` of the pieces to the string `out`. */
static inline void append_pieces(uint64_t *seed, char *out, const char *const *pieces, size_t count,
                                 size_t most)
{
    out += strlen(out);
    for (size_t left = random_below(seed, most + 1); left > 0; left--)
        out = stpcpy(out, pieces[random_below(seed, count)]);
}

/* A copy on the heap with nothing after it, so that the sanitizer sees any read past the end. */
static inline char *exact_copy(struct text text)
{
    char *copy = malloc(text.length ? text.length : 1);
    if (!copy)
        abort();
    return memcpy(copy, text.at, text.length);
}
