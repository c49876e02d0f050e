/* newlib's, and what it declares only for other systems. */
#pragma once

#include_next <sys/stat.h>

int lstat(const char *__restrict path, struct stat *__restrict status);
int mknod(const char *path, mode_t mode, dev_t device);

#define UTIME_NOW (-2L)
#define UTIME_OMIT (-1L)
