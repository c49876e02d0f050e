/* The size, free space and limits of a file's file system. */
#include <limits.h>
#include <sys/statfs.h>
#include <unistd.h>

#include "files/boot_file.h"
#include "files/bootfs.h"
#include "files/served.h"

#define LINKS_MAX 65000 /* as in the format of a volume */
#define SIZE_BITS 64

static int describe(const struct location *at, const struct stat *status, struct statvfs *usage)
{
    *usage = (struct statvfs){
        .f_bsize = status->st_blksize,
        .f_frsize = status->st_blksize,
        .f_fsid = status->st_dev,
        .f_namemax = PATH_NAME_MAX,
    };
    return at->filesystem->usage(at, usage);
}

int statvfs(const char *restrict path, struct statvfs *restrict usage)
{
    struct location at;
    struct stat status = {0};
    int result = mount_locate(path, &at);

    if (result == 0)
        result = at.filesystem->stat(&at, &status);
    return (int)posix_result(result < 0 ? result : describe(&at, &status, usage));
}

static int describe_open(struct file *file, struct statvfs *usage)
{
    struct location at = {.filesystem = &bootfs};
    struct stat status = {0};

    if (is_served_file(file)) {
        at.filesystem = &served_filesystem;
        at.volume = ((struct served_file *)file)->volume;
    } else if (!is_boot_file(file)) {
        return -EINVAL;
    }

    int result = file->ops->fstat(file, &status);
    return result < 0 ? result : describe(&at, &status, usage);
}

int fstatvfs(int fd, struct statvfs *usage)
{
    struct file *file = fd_get(fd);

    if (!file)
        return (int)posix_failure(-EBADF);
    int result = describe_open(file, usage);
    file_put(file);
    return (int)posix_result(result);
}

static int convert(const struct statvfs *from, struct statfs *to)
{
    *to = (struct statfs){
        .f_bsize = from->f_bsize,
        .f_blocks = from->f_blocks,
        .f_bfree = from->f_bfree,
        .f_bavail = from->f_bavail,
        .f_files = from->f_files,
        .f_ffree = from->f_ffree,
        .f_fsid = {{(int)from->f_fsid}},
        .f_namelen = from->f_namemax,
        .f_frsize = from->f_frsize,
        .f_flags = from->f_flag,
    };
    return 0;
}

int statfs(const char *path, struct statfs *usage)
{
    struct statvfs found = {0};

    return statvfs(path, &found) < 0 ? -1 : convert(&found, usage);
}

int fstatfs(int fd, struct statfs *usage)
{
    struct statvfs found = {0};

    return fstatvfs(fd, &found) < 0 ? -1 : convert(&found, usage);
}

/* These are the same on every file system. */
static long limit(int name)
{
    switch (name) {
    case _PC_LINK_MAX:
        return LINKS_MAX;
    case _PC_MAX_CANON:
    case _PC_MAX_INPUT:
        return MAX_CANON;
    case _PC_NAME_MAX:
        return NAME_MAX;
    case _PC_PATH_MAX:
        return PATH_MAX;
    case _PC_PIPE_BUF:
        return PIPE_BUF;
    case _PC_FILESIZEBITS:
        return SIZE_BITS;
    case _PC_CHOWN_RESTRICTED:
    case _PC_NO_TRUNC:
    case _PC_SYNC_IO:
    case _PC_TIMESTAMP_RESOLUTION:
        return 1;
    case _PC_2_SYMLINKS:
        return 0;
    default:
        return name >= 0 && name <= _PC_TIMESTAMP_RESOLUTION ? -1 : posix_failure(-EINVAL);
    }
}

long pathconf(const char *path, int name)
{
    return access(path, F_OK) < 0 ? -1 : limit(name);
}

long fpathconf(int fd, int name)
{
    return fcntl(fd, F_GETFD) < 0 ? -1 : limit(name);
}
