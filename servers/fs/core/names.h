/*
 * An index of every name on the volume, built at mount: from the hash of a directory and a name to
 * where the entry is. It makes a look-up take the same time in a directory of any size.
 */
#pragma once

#include "state.h"

struct name {
    const char *text; /* need not end in NUL */
    size_t length;
};

uint32_t names_hash(const struct volume *volume, uint32_t directory, struct name name);

/* Makes room for one more, which moves the slots. Gives 0 or -ENOMEM. */
int names_reserve(struct names *names);
void names_add(struct names *names, struct name_slot slot);
void names_remove(struct names *names, struct name_slot slot);

/* The candidates for a hash are the slots from step 0 on, up to the first empty one. */
static inline struct name_slot *names_probe(const struct names *names, uint32_t hash, uint32_t step)
{
    return &names->slots[(hash + step) & (names->capacity - 1)];
}
