/* Where a path on a volume starts, in a call to `fs` and in a start block. */
#pragma once

#include <stdint.h>

/*
 * A directory, whatever its name. All zero is the volume's root; find_origin gives the others. The
 * server holds nothing for an origin, so any client may use it, also after the server's restart.
 * ENOENT: the directory has been removed. ESTALE: a restarted server cannot recognize it.
 */
struct fs_origin {
    uint32_t inode;
    uint32_t proof[5];
};
