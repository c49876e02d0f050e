/* The names in a directory, sorted, without "." and "..". */
#pragma once

#include <stddef.h>

struct listing {
    char **names;
    size_t count;
};

/* Gives 0, or an errno and an empty listing. */
int listing_read(const char *directory, struct listing *listing);
void listing_free(struct listing *listing);
