#include "files/null.h"

#include <stdlib.h>

static ssize_t null_read(struct file *file __unused, void *bytes __unused, size_t size __unused)
{
    return 0;
}

static ssize_t null_write(struct file *file __unused, const void *bytes __unused, size_t size)
{
    return (ssize_t)size;
}

static int null_close(struct file *file)
{
    free(file);
    return 0;
}

static int null_fstat(struct file *file __unused, struct stat *status)
{
    status->st_mode = S_IFCHR | DEFFILEMODE;
    status->st_nlink = 1;
    status->st_rdev = FD_KIND_NULL;
    return 0;
}

static off_t null_seek(struct file *file __unused, off_t offset __unused, int whence __unused)
{
    return 0;
}

static int null_export(struct file *file __unused, struct fd_description *description)
{
    description->kind = FD_KIND_NULL;
    return 0;
}

static const struct file_ops null_ops = {
    .read = null_read,
    .write = null_write,
    .close = null_close,
    .fstat = null_fstat,
    .seek = null_seek,
    .export = null_export,
};

int null_open(int flags, struct file **file)
{
    *file = malloc(sizeof(**file));
    if (!*file)
        return -ENOMEM;
    file_init(*file, &null_ops, flags);
    return 0;
}
