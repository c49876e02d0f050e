#pragma once

#include <sys/types.h>

/*
 * Opens a file that only a child is to use. The descriptor has FD_CLOEXEC, and closing it releases
 * none of this process's locks. Gives the descriptor or a negated errno.
 */
int open_for_child(const char *path, int flags, mode_t mode);
