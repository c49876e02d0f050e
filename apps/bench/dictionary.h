/* The two structures of the EPK paper's section 5, which map a word to a word. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_DOMAIN (-1)

/* A structure lives in `domain`, which its user holds. No function is given a key twice to insert.
 */
struct dictionary {
    void *(*create)(int domain);
    bool (*insert)(void *structure, uint64_t key, uint64_t value); /* false for want of memory */
    uint64_t (*find)(const void *structure, uint64_t key);         /* 0 if it is not there */
};

extern const struct dictionary btree, hash_table;

/* Zeroed memory in a domain, or with NO_DOMAIN on the heap. The program defines this. */
void *dictionary_allocate(int domain, size_t size);
