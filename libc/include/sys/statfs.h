/* What <sys/statvfs.h> tells, in Linux's form. */
#pragma once

#include <sys/statvfs.h>

typedef struct {
    int __val[2];
} fsid_t;

struct statfs {
    unsigned long f_type; /* 0 */
    unsigned long f_bsize;
    fsblkcnt_t f_blocks;
    fsblkcnt_t f_bfree;
    fsblkcnt_t f_bavail;
    fsfilcnt_t f_files;
    fsfilcnt_t f_ffree;
    fsid_t f_fsid;
    unsigned long f_namelen;
    unsigned long f_frsize;
    unsigned long f_flags;
};

int statfs(const char *path, struct statfs *usage);
int fstatfs(int fd, struct statfs *usage);
