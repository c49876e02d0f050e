/* The two structures of the EPK paper's section 5, which map a word to a word. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed memory that one structure grows in. Nothing in it is freed. */
struct arena {
    char *next, *end;
};

static inline void *arena_take(struct arena *arena, size_t size)
{
    if (size > (size_t)(arena->end - arena->next))
        return NULL;
    arena->next += size;
    return arena->next - size;
}

/* No structure is given the same key twice to insert. */
struct dictionary {
    void *(*create)(struct arena *arena);
    bool (*insert)(void *structure, uint64_t key, uint64_t value); /* false for want of memory */
    uint64_t (*find)(const void *structure, uint64_t key);         /* 0 if it is not there */
};

extern const struct dictionary btree, hash_table;
