/*
 * flock's locks. One covers a whole file and belongs to an open file, so all that have inherited
 * that share it. They and fcntl's locks never meet. Hold the mount's lock.
 */
#pragma once

#include "mount.h"

/* Does nothing if the open file has no lock. */
void whole_lock_release(struct mount *mount, struct open_file *file);
