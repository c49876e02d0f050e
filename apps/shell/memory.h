/* Allocation for the shell, which has no use for a half-built command: it exits if none is left. */
#pragma once

#include <stddef.h>

void *resize(void *array, size_t count, size_t element_size);

/* Adds a zeroed element to a heap array, and gives its address. */
#define APPEND(array, count)                                      \
    ({                                                            \
        (array) = resize(array, (count) + 1, sizeof((array)[0])); \
        __builtin_memset(&(array)[count], 0, sizeof((array)[0])); \
        &(array)[(count)++];                                      \
    })

/* A growing string. All zero is empty; after any text_add, `bytes` ends in NUL. */
struct text {
    char *bytes;
    size_t length;
};

void text_add(struct text *text, const char *bytes, size_t length);

/* A NUL-terminated copy, for free. */
char *copy_of(const char *bytes, size_t length);
