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
#include "pipe/fifo.h"

/* The flags with which opening a boot file again can only succeed. */
#define REOPEN_FLAGS (O_RDONLY | O_NONBLOCK | O_CLOEXEC)

/* A file system refuses to open a node that only stands for something of another server's. */
__attribute__((noinline)) static int open_node(const struct location *at, int flags,
                                               struct file **file)
{
    struct stat status = {0};
    bool is_fifo = at->filesystem->stat(at, &status) == 0 && S_ISFIFO(status.st_mode);

    return is_fifo ? fifo_open(&status, flags, file) : -ENXIO;
}

__attribute__((always_inline)) static inline int
open_file(int directory, const char *path, int flags, mode_t mode, struct file **file)
{
    int node = path && !(flags & ~REOPEN_FLAGS) ? boot_names_find(path) : -1;
    struct location at;

    if (node >= 0)
        return boot_file_open(node, open_file_flags(flags), file);
    int result =
        (flags & O_ACCMODE) == O_ACCMODE ? -EINVAL : mount_locate_from(directory, path, &at);
    if (result < 0)
        return result;
    result = at.filesystem->open(&at, flags, mode, file);
    return result == -ENXIO ? open_node(&at, flags, file) : result;
}

__attribute__((always_inline)) static inline int open_descriptor(int directory, const char *path,
                                                                 int flags, mode_t mode)
{
    struct file *file = NULL;
    int result = open_file(directory, path, flags, mode, &file);

    return result < 0 ? result : fd_install(file, flags & O_CLOEXEC);
}

int open_for_child(const char *path, int flags, mode_t mode)
{
    return open_descriptor(AT_FDCWD, path, flags | O_CLOEXEC | OPEN_BRIEFLY,
                           mode & ~creation_mask());
}

/* `rest` has the mode, if the flags call for one. */
__attribute__((always_inline)) static inline int open_for_program(int directory, const char *path,
                                                                  int flags, va_list rest)
{
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) & ~creation_mask() : 0;

    return (int)posix_result(open_descriptor(directory, path, flags & ~OPEN_BRIEFLY, mode));
}

int open(const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);
    int result = open_for_program(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return result;
}

int openat(int directory, const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);
    int result = open_for_program(directory, path, flags, rest);
    va_end(rest);
    return result;
}

int creat(const char *path, mode_t mode)
{
    return open(path, O_WRONLY | O_CREAT | O_TRUNC, mode);
}

static int locate_and_stat(int directory, const char *path, struct location *at,
                           struct stat *status)
{
    int result = mount_locate_from(directory, path, at);

    *status = (struct stat){0};
    return result < 0 ? result : at->filesystem->stat(at, status);
}

int stat(const char *restrict path, struct stat *restrict status)
{
    struct location at;

    return (int)posix_result(locate_and_stat(AT_FDCWD, path, &at, status));
}

int fstatat(int directory, const char *restrict path, struct stat *restrict status, int flags)
{
    struct location at;

    if (flags & ~(AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH))
        return (int)posix_failure(-EINVAL);
    if (flags & AT_EMPTY_PATH && !*path)
        return directory == AT_FDCWD ? stat(".", status) : fstat(directory, status);
    return (int)posix_result(locate_and_stat(directory, path, &at, status));
}

/* No file system follows symbolic links. */
int lstat(const char *restrict path, struct stat *restrict status)
{
    return stat(path, status);
}

/* There are no users, so a file's permissions matter only for whether it is a program. */
int faccessat(int directory, const char *path, int mode, int flags)
{
    struct location at;
    struct stat status;

    if (mode & ~(R_OK | W_OK | X_OK) || flags & ~(AT_EACCESS | AT_SYMLINK_NOFOLLOW))
        return (int)posix_failure(-EINVAL);

    int result = locate_and_stat(directory, path, &at, &status);
    if (result == 0 && mode & W_OK && status.st_dev == BOOT_DEVICE)
        result = -EROFS;
    if (result == 0 && mode & X_OK && !(status.st_mode & (S_IXUSR | S_IXGRP | S_IXOTH)))
        result = -EACCES;
    return (int)posix_result(result);
}

int access(const char *path, int mode)
{
    return faccessat(AT_FDCWD, path, mode, 0);
}

static int make(int directory, const char *path, mode_t type, mode_t mode)
{
    struct location at;
    int result = mount_locate_from(directory, path, &at);

    mode &= ~(S_IFMT | creation_mask());
    return (int)posix_result(result < 0 ? result : at.filesystem->make(&at, type | mode));
}

int mkdirat(int directory, const char *path, mode_t mode)
{
    return make(directory, path, S_IFDIR, mode);
}

int mkdir(const char *path, mode_t mode)
{
    return mkdirat(AT_FDCWD, path, mode);
}

/* The only devices are those of the boot image. */
int mknodat(int directory, const char *path, mode_t mode, dev_t device __unused)
{
    mode_t type = mode & S_IFMT ? mode & S_IFMT : S_IFREG;

    if (type != S_IFREG && type != S_IFIFO && type != S_IFSOCK)
        return (int)posix_failure(type == S_IFCHR || type == S_IFBLK ? -EPERM : -EINVAL);
    return make(directory, path, type, mode);
}

int mknod(const char *path, mode_t mode, dev_t device)
{
    return mknodat(AT_FDCWD, path, mode, device);
}

int mkfifoat(int directory, const char *path, mode_t mode)
{
    return mknodat(directory, path, S_IFIFO | (mode & ~S_IFMT), 0);
}

int mkfifo(const char *path, mode_t mode)
{
    return mkfifoat(AT_FDCWD, path, mode);
}

int unlinkat(int from, const char *path, int flags)
{
    struct location at;
    bool directory = flags & AT_REMOVEDIR;
    int result = flags & ~AT_REMOVEDIR ? -EINVAL : mount_locate_from(from, path, &at);

    if (result == 0 && at.ending != PATH_END)
        result = !directory ? -EISDIR : at.ending == PATH_DOT ? -EINVAL : -ENOTEMPTY;
    return (int)posix_result(result < 0 ? result : at.filesystem->remove(&at, directory));
}

int unlink(const char *path)
{
    return unlinkat(AT_FDCWD, path, 0);
}

int rmdir(const char *path)
{
    return unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

static int check_same_volume(const struct location *a, const struct location *b)
{
    return a->filesystem == b->filesystem && a->volume == b->volume ? 0 : -EXDEV;
}

int renameat(int from_directory, const char *from, int to_directory, const char *to)
{
    struct location source;
    struct location target;
    int result = mount_locate_from(from_directory, from, &source);

    if (result == 0)
        result = mount_locate_from(to_directory, to, &target);
    if (result == 0)
        result = check_same_volume(&source, &target);
    if (result == 0 && (source.ending != PATH_END || target.ending != PATH_END))
        result = -EBUSY;
    return (int)posix_result(result ? result : source.filesystem->rename(&source, &target));
}

/* newlib's rename() calls this. Its own version is link() and then unlink(). */
int _rename_r(struct _reent *reent __unused, const char *from, const char *to)
{
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int linkat(int from_directory, const char *from, int to_directory, const char *to, int flags)
{
    struct location source;
    struct location target;
    int result =
        flags & ~AT_SYMLINK_FOLLOW ? -EINVAL : mount_locate_from(from_directory, from, &source);

    if (result == 0)
        result = mount_locate_from(to_directory, to, &target);
    if (result == 0)
        result = check_same_volume(&source, &target);
    return (int)posix_result(result ? result : source.filesystem->link(&source, &target));
}

int link(const char *from, const char *to)
{
    return linkat(AT_FDCWD, from, AT_FDCWD, to, 0);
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
