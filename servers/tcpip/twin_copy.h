/* A copy to two places at once, which loads each byte only once. */
#pragma once

#include <string.h>

typedef char twin_vector __attribute__((vector_size(16), may_alias, aligned(1)));

struct twin_copy {
    char *one;
    char *other;
    const char *from;
};

__attribute__((always_inline)) static inline void twin_move(struct twin_copy copy, size_t at,
                                                            size_t size)
{
#pragma GCC unroll 32
    for (size_t i = 0; i < size; i += sizeof(twin_vector)) {
        twin_vector bytes = *(const twin_vector *)(copy.from + at + i);
        *(twin_vector *)(copy.one + at + i) = bytes;
        *(twin_vector *)(copy.other + at + i) = bytes;
    }
}

/* The three must not overlap. It goes downwards, and its last move may cover bytes again. */
static inline void twin_copy(struct twin_copy copy, size_t size)
{
    if (size < sizeof(twin_vector)) {
        memcpy(copy.other, memcpy(copy.one, copy.from, size), size);
        return;
    }
    if (size > 64) {
        for (; size > 512; size -= 512)
            twin_move(copy, size - 512, 512);
        for (; size > 64; size -= 64)
            twin_move(copy, size - 64, 64);
    }
    for (; size > sizeof(twin_vector); size -= sizeof(twin_vector))
        twin_move(copy, size - sizeof(twin_vector), sizeof(twin_vector));
    twin_move(copy, 0, sizeof(twin_vector));
}
