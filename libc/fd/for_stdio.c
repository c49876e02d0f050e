/* How newlib's streams reach a descriptor: with a guard, in a program that has handlers. */
#include <fcntl.h>
#include <reent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "signal/hooks.h"

_ssize_t _read_r(struct _reent *reent __unused, int fd, void *bytes, size_t size)
{
    return GUARDED(read, fd, bytes, size);
}

_ssize_t _write_r(struct _reent *reent __unused, int fd, const void *bytes, size_t size)
{
    return GUARDED(write, fd, bytes, size);
}

_off_t _lseek_r(struct _reent *reent __unused, int fd, _off_t offset, int whence)
{
    return GUARDED(lseek, fd, offset, whence);
}

int _close_r(struct _reent *reent __unused, int fd)
{
    return GUARDED(close, fd);
}

int _fstat_r(struct _reent *reent __unused, int fd, struct stat *status)
{
    return GUARDED(fstat, fd, status);
}

int _fcntl_r(struct _reent *reent __unused, int fd, int command, int argument)
{
    return GUARDED(fcntl, fd, command, argument);
}
