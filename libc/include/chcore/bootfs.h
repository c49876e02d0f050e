/* The boot image's files, in place. Ordinary programs use open() and read() instead. */
#pragma once

#include <stddef.h>

/*
 * Finds a regular file, by a path as open() takes it. The bytes are read-only, 4-byte aligned, and
 * stay for the life of the process. Gives 0 or a negated errno: ENOENT, ENOTDIR, EISDIR...
 */
int bootfs_file(const char *path, const void **bytes, size_t *size);
