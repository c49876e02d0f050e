/* strlen, memchr and memcmp, 16 bytes at a time. newlib's go bytewise unless aligned. */
#include <stdint.h>
#include <string.h>

#define VECTOR_BYTES 16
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

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left;
    const unsigned char *b = right;
    size_t at = 0;

    if (size < VECTOR_BYTES) {
        while (at < size && a[at] == b[at])
            at++;
        return at < size ? a[at] - b[at] : 0;
    }

    size_t last = size - VECTOR_BYTES;
    unsigned equal = ALL_LANES;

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
