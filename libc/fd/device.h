/* What stat and fstat say of a device. Programs compare these to tell whether two files are one. */
#pragma once

#include <chcore/fd.h>

static inline void device_describe(enum fd_kind kind, struct stat *status)
{
    status->st_dev = (dev_t)-2; /* no file system's, and not that of pipes */
    status->st_ino = status->st_rdev = kind;
    status->st_mode = S_IFCHR | DEFFILEMODE;
    status->st_nlink = 1;
}
