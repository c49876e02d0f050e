/*
 * The consistency check, which is both `fsck` and part of every mount. It reads all metadata, and
 * on the way builds what is kept only in memory: the free blocks and inodes, and the index of
 * names. It writes nothing, and fails the volume at the first fault.
 */
#pragma once

#include "state.h"

void check_volume(struct volume *volume);
