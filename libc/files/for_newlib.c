/* How newlib's own functions reach a path: with a guard, in a program that has handlers. */
#include <fcntl.h>
#include <reent.h>
#include <sys/stat.h>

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
