/* newlib's, and what it declares only for other systems. */
#pragma once

#include_next <sys/stat.h>

int lstat(const char *__restrict path, struct stat *__restrict status);
