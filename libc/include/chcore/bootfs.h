/* The boot image's files, in place. Ordinary programs use open() and read() instead. */
#pragma once

#include <stddef.h>

/*
 * Finds a regular file, by a path as open() takes it. The bytes are read-only, 4-byte aligned, and
 * stay for the life of the process. Gives 0 or a negated errno: ENOENT, ENOTDIR, EISDIR...
 */
int bootfs_file(const char *path, const void **bytes, size_t *size);

struct bootfs_entry {
    const char *path; /* from the walk's directory, with a slash first */
    unsigned mode;
    const void *bytes;
    size_t size;
};

typedef void bootfs_visitor(void *context, const struct bootfs_entry *entry);

/* Visits what is below a directory, parents first, even where a mount hides it. */
int bootfs_walk(const char *directory, bootfs_visitor *visit, void *context);
