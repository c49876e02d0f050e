/* The POSIX calls that take a path and go to its file system. */
#include "files/by_name.h"

#include <reent.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "files/boot_file.h"
#include "files/boot_names.h"
#include "files/mount.h"
#include "files/umask.h"

/* The flags with which opening a boot file again can only succeed. */
#define REOPEN_FLAGS (O_RDONLY | O_NONBLOCK | O_CLOEXEC)

static int open_file(const char *path, int flags, mode_t mode, struct file **file)
{
    int node = path && !(flags & ~REOPEN_FLAGS) ? boot_names_find(path) : -1;
    struct location at;

    if (node >= 0)
        return boot_file_open(node, open_file_flags(flags), file);
    int result = (flags & O_ACCMODE) == O_ACCMODE ? -EINVAL : mount_locate(path, &at);
    return result < 0 ? result : at.filesystem->open(&at, flags, mode, file);
}

static inline int open_descriptor(const char *path, int flags, mode_t mode)
{
    struct file *file = NULL;
    int result = open_file(path, flags, mode, &file);

    return result < 0 ? result : fd_install(file, flags & O_CLOEXEC);
}

int open_for_child(const char *path, int flags, mode_t mode)
{
    return open_descriptor(path, flags | O_CLOEXEC | OPEN_BRIEFLY, mode & ~creation_mask());
}

int open(const char *path, int flags, ...)
{
    mode_t mode = 0;

    if (flags & O_CREAT) {
        va_list arguments;
        va_start(arguments, flags);
        mode = va_arg(arguments, mode_t) & ~creation_mask();
        va_end(arguments);
    }
    return (int)posix_result(open_descriptor(path, flags & ~OPEN_BRIEFLY, mode));
}

int creat(const char *path, mode_t mode)
{
    return open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

static int locate_and_stat(const char *path, struct location *at, struct stat *status)
{
    int result = mount_locate(path, at);

    *status = (struct stat){0};
    return result < 0 ? result : at->filesystem->stat(at, status);
}

int stat(const char *restrict path, struct stat *restrict status)
{
    struct location at;

    return (int)posix_result(locate_and_stat(path, &at, status));
}

/* No file system follows symbolic links. */
int lstat(const char *restrict path, struct stat *restrict status)
{
    return stat(path, status);
}

/* There are no users, so a file's permissions matter only for whether it is a program. */
int access(const char *path, int mode)
{
    struct location at;
    struct stat status;

    if (mode & ~(R_OK | W_OK | X_OK))
        return (int)posix_failure(-EINVAL);

    int result = locate_and_stat(path, &at, &status);
    if (result == 0 && mode & W_OK && at.filesystem->read_only && !S_ISCHR(status.st_mode))
        result = -EROFS;
    if (result == 0 && mode & X_OK && !(status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
        result = -EACCES;
    return (int)posix_result(result);
}

int mkdir(const char *path, mode_t mode)
{
    struct location at;
    int result = mount_locate(path, &at);

    return (int)posix_result(
        result < 0 ? result : at.filesystem->make_directory(&at, mode & ~creation_mask()));
}

static int remove_name(const char *path, bool directory)
{
    struct location at;
    int result = mount_locate(path, &at);

    if (result == 0 && at.ending != PATH_END)
        result = !directory ? -EISDIR : at.ending == PATH_DOT ? -EINVAL : -ENOTEMPTY;
    return (int)posix_result(result < 0 ? result : at.filesystem->remove(&at, directory));
}

int unlink(const char *path)
{
    return remove_name(path, false);
}

int rmdir(const char *path)
{
    return remove_name(path, true);
}

static int locate_both(const char *from, const char *to, struct location *source,
                       struct location *target)
{
    int result = mount_locate(from, source);

    if (result == 0)
        result = mount_locate(to, target);
    if (result == 0 &&
        (source->filesystem != target->filesystem || source->volume != target->volume))
        result = -EXDEV;
    return result;
}

/* newlib's rename() calls this. Its own version is link() and then unlink(). */
int _rename_r(struct _reent *reent __unused, const char *from, const char *to)
{
    struct location source;
    struct location target;
    int result = locate_both(from, to, &source, &target);

    if (result == 0 && (source.ending != PATH_END || target.ending != PATH_END))
        result = -EBUSY;
    return (int)posix_result(result < 0 ? result : source.filesystem->rename(&source, &target));
}

int link(const char *from, const char *to)
{
    struct location source;
    struct location target;
    int result = locate_both(from, to, &source, &target);

    return (int)posix_result(result < 0 ? result : source.filesystem->link(&source, &target));
}

/* newlib's own is unlink(), which cannot remove a directory. */
int remove(const char *path)
{
    return unlink(path) == 0 ? 0 : errno == EISDIR ? rmdir(path) : -1;
}

/* For tmpfile(). newlib keeps it in one object with the remove() that ours replaces. */
int _remove_r(struct _reent *reent __unused, const char *path)
{
    return remove(path);
}

int statvfs(const char *restrict path, struct statvfs *restrict usage)
{
    struct location at;
    struct stat status;
    int result = locate_and_stat(path, &at, &status);

    *usage = (struct statvfs){
        .f_bsize = status.st_blksize,
        .f_frsize = status.st_blksize,
        .f_fsid = status.st_dev,
        .f_namemax = PATH_NAME_MAX,
    };
    return (int)posix_result(result < 0 ? result : at.filesystem->usage(&at, usage));
}
