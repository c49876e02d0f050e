/* A growing array. A failure to grow is remembered, so that a long pass need check only once. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>

#define VECTOR(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
        bool failed;     \
    }

/* Makes room for `total` items, and gives whether there is. */
#define vector_reserve(vector, total)                                                       \
    ((vector)->items = vector_grow((vector)->items, &(vector)->capacity, &(vector)->failed, \
                                   (total), sizeof(*(vector)->items)),                      \
     !(vector)->failed)

#define vector_add(vector, ...)                               \
    do {                                                      \
        if (vector_reserve(vector, (vector)->count + 1))      \
            (vector)->items[(vector)->count++] = __VA_ARGS__; \
    } while (0)

#define vector_sort(vector, compare)                                                    \
    do {                                                                                \
        if ((vector)->count)                                                            \
            qsort((vector)->items, (vector)->count, sizeof(*(vector)->items), compare); \
    } while (0)

static inline void *vector_grow(void *items, size_t *capacity, bool *failed, size_t total,
                                size_t item_size)
{
    if (total <= *capacity || *failed)
        return items;
    void *grown = realloc(items, 2 * total * item_size);
    *failed = !grown;
    if (!grown)
        return items;
    *capacity = 2 * total;
    return grown;
}
