/*
 * Shared mappings of files. Hold the mount's lock.
 *
 * A *view* is a handle that stands for a client's mapping of a range of a file. A *window* is a pmo
 * that holds a range of a file while any view overlaps it. The client that first needs it supplies
 * the memory, and so pays for it. A file's windows never overlap, and their bytes are newer than
 * the volume's: reads come from them, and writes go to both.
 */
#pragma once

#include "handle.h"

/* These three follow the volume's own read, write, or change of size. */
void windows_read(const struct mount *mount, uint32_t inode, void *bytes, size_t size, uint64_t at);
void windows_write(struct mount *mount, uint32_t inode, const void *bytes, size_t size,
                   uint64_t at);
void windows_follow_size(struct mount *mount, uint32_t inode);

#define EVERY_INODE 0

/* Writes the pages that differ to the volume. Gives the first error. */
long windows_write_back(struct mount *mount, uint32_t inode);

/* Before a handle is closed. Does nothing if it is no view. */
long view_close(struct mount *mount, const struct handle *handle);
