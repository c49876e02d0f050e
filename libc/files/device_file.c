#include "files/device_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "fd/device.h"

#define ENTROPY_PIECE 256 /* the most that getentropy gives */

struct device_file {
    struct file file;
    enum fd_kind kind;
};

static enum fd_kind kind_of(const struct file *file)
{
    return ((const struct device_file *)file)->kind;
}

static ssize_t device_read(struct file *file, void *bytes, size_t size)
{
    if (kind_of(file) == FD_KIND_NULL)
        return 0;
    if (kind_of(file) == FD_KIND_ZERO) {
        memset(bytes, 0, size);
        return (ssize_t)size;
    }
    for (size_t done = 0; done < size; done += ENTROPY_PIECE) {
        if (getentropy((char *)bytes + done, MIN(size - done, ENTROPY_PIECE)) < 0)
            return -errno;
    }
    return (ssize_t)size;
}

static ssize_t device_read_at(struct file *file, void *bytes, size_t size, off_t offset __unused)
{
    return device_read(file, bytes, size);
}

static ssize_t device_write(struct file *file __unused, const void *bytes __unused, size_t size)
{
    return (ssize_t)size;
}

static ssize_t device_write_at(struct file *file, const void *bytes, size_t size,
                               off_t offset __unused)
{
    return device_write(file, bytes, size);
}

static int device_close(struct file *file)
{
    free(file);
    return 0;
}

static int device_fstat(struct file *file, struct stat *status)
{
    device_describe(kind_of(file), status);
    return 0;
}

static off_t device_seek(struct file *file __unused, off_t offset __unused, int whence __unused)
{
    return 0;
}

static int device_export(struct file *file, struct fd_description *description)
{
    description->kind = kind_of(file);
    return 0;
}

static const struct file_ops device_ops = {
    .read = device_read,
    .write = device_write,
    .read_at = device_read_at,
    .write_at = device_write_at,
    .close = device_close,
    .fstat = device_fstat,
    .seek = device_seek,
    .export = device_export,
};

int device_file_open(enum fd_kind kind, int flags, struct file **file)
{
    struct device_file *self = malloc(sizeof(*self));

    if (!self)
        return -ENOMEM;
    file_init(&self->file, &device_ops, flags);
    self->kind = kind;
    *file = &self->file;
    return 0;
}
