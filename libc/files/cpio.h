/* Reads a cpio archive in the "newc" format, in place, trusting nothing in it. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct cpio_entry {
    const char *name; /* ends in NUL */
    const void *bytes;
    uint32_t size;
    uint32_t mode;
    uint32_t mtime;
};

/*
 * Reads the entry at `*offset`, which starts at 0, and moves past it. Gives 1, or 0 at the trailer,
 * or -EIO if the archive is malformed or cut short.
 */
int cpio_next(const void *archive, size_t size, size_t *offset, struct cpio_entry *entry);
