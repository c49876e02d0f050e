/*
 * The process's working directory. In the boot image, where nothing is ever renamed, it is a path.
 * On a volume it is the mount point and an origin, which follows the directory wherever it goes.
 */
#pragma once

#include <chcore/fs_origin.h>

#include "files/path.h"

/* Gives the length of `text`, which ends in a slash. */
size_t working_directory_get(char text[PATH_BYTES], struct fs_origin *origin);

/* Takes an absolute path with no "..", without asking whether it exists. Gives 0 or -EINVAL. */
int working_directory_inherit(const char *text, const struct fs_origin *origin);
