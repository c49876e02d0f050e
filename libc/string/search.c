/* strlen, strchr, memchr and memcmp, 16 bytes at a time. newlib's go bytewise unless aligned. */
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define VECTOR_BYTES 16
#define LONG_STRIDE 512 /* what memcmp compares between two branches, while it can */
#define SHORT_STRIDE 48
#define ALL_LANES 0xffffU

typedef char vector __attribute__((vector_size(VECTOR_BYTES), may_alias, aligned(1)));

/* A bit for each byte at `bytes` that equals its counterpart in `wanted`. */
static inline unsigned matches(const char *bytes, vector wanted)
{
    return (unsigned)__builtin_ia32_pmovmskb128(*(const vector *)bytes == wanted);
}

/* The searches read whole aligned blocks: more than was asked, but never from another page. */
size_t strlen(const char *text)
{
    const vector zero = {0};
    size_t skip = (uintptr_t)text % VECTOR_BYTES;
    const char *block = text - skip;
    unsigned found = matches(block, zero) >> skip;

    if (found)
        return (size_t)__builtin_ctz(found);
    do {
        block += VECTOR_BYTES;
        found = matches(block, zero);
    } while (!found);
    return (size_t)(block - text) + (size_t)__builtin_ctz(found);
}

char *strchr(const char *text, int byte)
{
    const vector zero = {0};
    const vector wanted = zero + (char)byte;
    size_t skip = (uintptr_t)text % VECTOR_BYTES;
    const char *block = text - skip;
    unsigned found = (matches(block, wanted) | matches(block, zero)) >> skip << skip;

    while (!found) {
        block += VECTOR_BYTES;
        found = matches(block, wanted) | matches(block, zero);
    }
    block += __builtin_ctz(found);
    return *block == (char)byte ? (char *)block : NULL;
}

void *memchr(const void *bytes, int byte, size_t size)
{
    if (!size)
        return NULL;

    const vector wanted = (vector){0} + (char)byte;
    const char *start = bytes;
    size_t skip = (uintptr_t)start % VECTOR_BYTES;
    unsigned found = matches(start - skip, wanted) >> skip;
    size_t at = 0;

    for (size_t next = VECTOR_BYTES - skip; !found; next += VECTOR_BYTES) {
        if (next >= size)
            return NULL;
        at = next;
        found = matches(start + at, wanted);
    }
    at += (size_t)__builtin_ctz(found);
    return at < size ? (char *)start + at : NULL;
}

/* `aligned` is a multiple of VECTOR_BYTES, which lets each comparison read it directly. */
static inline bool is_stride_equal(const unsigned char *bytes, const unsigned char *aligned,
                                   size_t stride)
{
    typedef char aligned_vector __attribute__((vector_size(VECTOR_BYTES), may_alias));
    const vector *left = (const vector *)bytes;
    const aligned_vector *right = (const aligned_vector *)aligned;
    vector equal = left[0] == right[0];

#pragma GCC unroll 32
    for (size_t i = 1; i < stride / VECTOR_BYTES; i++) {
        equal &= left[i] == right[i];
        __asm__("" : "+x"(equal)); /* or gcc turns the chain into blends, which are longer */
    }
    return __builtin_ia32_pmovmskb128(equal) == ALL_LANES;
}

/* A length up to which `a` and `b` are equal, found in whole strides. */
static inline size_t skip_equal_strides(const unsigned char *a, const unsigned char *b, size_t size)
{
    size_t at = -(uintptr_t)b % VECTOR_BYTES;

    if (matches((const char *)a, *(const vector *)b) != ALL_LANES)
        return 0;
    while (at + LONG_STRIDE <= size && is_stride_equal(a + at, b + at, LONG_STRIDE))
        at += LONG_STRIDE;
    while (at + SHORT_STRIDE <= size && is_stride_equal(a + at, b + at, SHORT_STRIDE))
        at += SHORT_STRIDE;
    return at;
}

/* For `size` from `width` to twice that: compares the first `width` bytes, and then the last. */
__attribute__((always_inline)) static inline int
compare_ends(const unsigned char *a, const unsigned char *b, size_t size, size_t width)
{
    uint64_t left = 0;
    uint64_t right = 0;

    __builtin_memcpy(&left, a, width);
    __builtin_memcpy(&right, b, width);
    if (left == right) {
        a += size - width;
        b += size - width;
        __builtin_memcpy(&left, a, width);
        __builtin_memcpy(&right, b, width);
        if (left == right)
            return 0;
    }

    size_t at = (size_t)__builtin_ctzl(left ^ right) / CHAR_BIT;
    return a[at] - b[at];
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left;
    const unsigned char *b = right;
    size_t at = 0;

    if (size < VECTOR_BYTES) {
        if (size >= sizeof(uint64_t))
            return compare_ends(a, b, size, sizeof(uint64_t));
        if (size >= sizeof(uint32_t))
            return compare_ends(a, b, size, sizeof(uint32_t));
        while (at < size && a[at] == b[at])
            at++;
        return at < size ? a[at] - b[at] : 0;
    }

    size_t last = size - VECTOR_BYTES;
    unsigned equal = ALL_LANES;

    if (size >= 2 * SHORT_STRIDE)
        at = skip_equal_strides(a, b, size);
    for (; at < last; at += VECTOR_BYTES) {
        equal = matches((const char *)a + at, *(const vector *)(b + at));
        if (equal != ALL_LANES)
            break;
    }
    if (equal == ALL_LANES) {
        at = last;
        equal = matches((const char *)a + at, *(const vector *)(b + at));
        if (equal == ALL_LANES)
            return 0;
    }
    at += (size_t)__builtin_ctz(~equal);
    return a[at] - b[at];
}
