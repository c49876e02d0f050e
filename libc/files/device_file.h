/* /dev/null, /dev/zero, /dev/random and /dev/urandom. Each discards what is written to it. */
#pragma once

#include <chcore/fd.h>

/* `kind` is FD_KIND_NULL, FD_KIND_ZERO or FD_KIND_RANDOM. */
int device_file_open(enum fd_kind kind, int flags, struct file **file);
