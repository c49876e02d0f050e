/* Named pipes. The file system has only the node, by which the pipe server knows the pipe. */
#pragma once

#include <chcore/fd.h>

/* `flags` are open()'s. Unless they say otherwise, it waits until the other side is open too. */
int fifo_open(const struct stat *node, int flags, struct file **file);
