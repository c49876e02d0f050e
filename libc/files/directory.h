/* The process's working directory. */
#pragma once

#include "files/path.h"

/* path_normalize, from the working directory. */
int working_directory_resolve(char result[PATH_BYTES], const char *path);

/* Takes an absolute path without asking whether it exists. Gives 0 or a negated errno. */
int working_directory_set(const char *path);
