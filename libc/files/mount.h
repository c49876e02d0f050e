/* Which file system serves a path. To add one, add a line to the table in mount.c. */
#pragma once

#include <fcntl.h>
#include <sys/statvfs.h>

#include <chcore/fd.h>
#include <chcore/proto/fs.h>

#include "files/path.h"

/* For `open`: libc needs the file only for a moment, so closing it must release no lock. */
#define OPEN_BRIEFLY 0x40000000

struct location {
    const struct filesystem *filesystem;
    uint32_t volume;         /* which of that kind */
    struct fs_origin origin; /* the directory that `path` starts at; all zero for the mount point */
    /*
     * The end of `text`, after the mount point: so it is empty, or starts with a slash, and ends in
     * one if only a directory will do.
     */
    const char *path;
    size_t length;
    /* The path as given, if it is absolute and below no mount point but the root; or NULL. */
    const char *lasting_name;
    enum path_stop ending; /* whether the path as given ends in "." or ".." */
    char text[PATH_BYTES]; /* an absolute path, unless there is an origin */
};

/* Errors are negated. Two locations are on the same volume. */
struct filesystem {
    /* If not, the mount point is the boot image's directory. The root needs none. */
    bool (*is_present)(uint32_t volume);
    /*
     * Checks that `at` is a directory, and sets its `text` and `origin` to what will go on meaning
     * that directory, or its parent. The text then ends in a slash.
     */
    int (*enter)(struct location *at, bool parent);
    /* `flags` are all of open()'s. The file's own flags are open_file_flags(flags). */
    int (*open)(const struct location *at, int flags, mode_t mode, struct file **file);
    /* `status` and `usage` arrive zeroed. */
    int (*stat)(const struct location *at, struct stat *status);
    int (*usage)(const struct location *at, struct statvfs *usage);
    /* Makes a directory, an empty file, or the name of a FIFO or socket, as `mode` says. */
    int (*make)(const struct location *at, mode_t mode);
    int (*remove)(const struct location *at, bool directory);
    int (*rename)(const struct location *from, const struct location *to);
    int (*link)(const struct location *from, const struct location *to);
};

/* Resolves a path as a program gave it to openat. Gives 0 or a negated errno. */
int mount_locate_from(int directory, const char *path, struct location *location);

static inline int mount_locate(const char *path, struct location *location)
{
    return mount_locate_from(AT_FDCWD, path, location);
}

/* The same, as if nothing were mounted. It calls no server. */
int mount_locate_in_boot_image(const char *path, struct location *location);

/* Opens a file for libc's own use, with no descriptor and no effect on the process's locks. */
static inline int location_open_briefly(const struct location *at, int access, struct file **file)
{
    return at->filesystem->open(at, access | OPEN_BRIEFLY, 0, file);
}

static inline int open_file_flags(int flags)
{
    return flags & (O_ACCMODE | O_APPEND | O_NONBLOCK);
}
