/* How newlib's own functions reach a path: with a guard, in a program that has handlers. */
#include <errno.h>
#include <fcntl.h>
#include <reent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "signal/hooks.h"

int _open_r(struct _reent *reent __unused, const char *path, int flags, int mode)
{
    return GUARDED(open, path, flags, mode);
}

int _stat_r(struct _reent *reent __unused, const char *path, struct stat *status)
{
    return GUARDED(stat, path, status);
}

int _mkdir_r(struct _reent *reent __unused, const char *path, int mode)
{
    return GUARDED(mkdir, path, mode);
}

int __open_at_number(int number, const char *path, int flags);

/* For freopen. The old file is closed whatever happens, but only after `path` has been opened. */
int __open_at_number(int number, const char *path, int flags)
{
    int fd = GUARDED(open, path, flags, DEFFILEMODE);

    if (fd < 0 && errno == EMFILE) {
        GUARDED(close, number);
        return GUARDED(open, path, flags, DEFFILEMODE);
    }
    if (fd == number)
        return fd;

    int result = fd < 0 ? fd : GUARDED(dup3, fd, number, flags & O_CLOEXEC);
    int error = errno;
    if (fd >= 0)
        GUARDED(close, fd);
    if (result < 0)
        GUARDED(close, number);
    errno = error;
    return result;
}
