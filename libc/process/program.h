/* The bytes of a program that procmgr cannot read for itself, because a server keeps them. */
#pragma once

#include "files/mount.h"

/* Gives a pmo that begins with the file's `size` bytes, for the caller to close, or an error. */
cap_t program_read(const struct location *at, size_t *size);
/* The same for an open file, which must have `read_at`. */
cap_t program_read_open(struct file *file, size_t *size);
