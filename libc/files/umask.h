#pragma once

#include <sys/stat.h>

/* The permissions that new files do not get. It is 022 in the first process, and is inherited. */
mode_t creation_mask(void);
