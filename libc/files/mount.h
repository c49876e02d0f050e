/* Which file system serves a path. To add one, add a line to the table in mount.c. */
#pragma once

#include <fcntl.h>

#include <chcore/fd.h>

#include "files/path.h"

/*
 * Each function gets a path as path_normalize leaves it, less the mount point: so it is empty, or
 * starts with a slash, and ends in one if only a directory will do. Errors are negated.
 */
struct filesystem {
    bool read_only;
    /* `flags` are all of open()'s. The file's own flags are open_file_flags(flags). */
    int (*open)(const char *path, int flags, mode_t mode, struct file **file);
    /* `status` arrives zeroed. */
    int (*stat)(const char *path, struct stat *status);
    int (*make_directory)(const char *path, mode_t mode);
    int (*remove)(const char *path, bool directory);
    int (*rename)(const char *from, const char *to);
};

struct location {
    const struct filesystem *filesystem;
    const char *path; /* points into `absolute` */
    char absolute[PATH_BYTES];
};

/* Resolves a path as a program gave it. Gives 0 or a negated errno. */
int mount_locate(const char *path, struct location *location);

static inline int open_file_flags(int flags)
{
    return flags & (O_ACCMODE | O_APPEND | O_NONBLOCK);
}
