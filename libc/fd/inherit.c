/* Descriptors on their way from a parent to its child. */
#include "fd/table.h"
#include "files/bootfs.h"
#include "files/null.h"
#include "files/served.h"
#include "terminal/console.h"

int fd_export(int fd, struct fd_description *description)
{
    struct file *file = fd_get(fd);

    *description = (struct fd_description){.kind = FD_KIND_CLOSED};
    if (!file)
        return 0;
    description->flags = file->flags;

    int result = file->ops->export ? file->ops->export(file, description) : -ENOTSUP;
    file_put(file);
    return result;
}

static int open_described(const struct fd_description *description, struct file **file)
{
    switch (description->kind) {
    case FD_KIND_CONSOLE:
        return console_open(description->flags, file);
    case FD_KIND_NULL:
        return null_open(description->flags, file);
    case FD_KIND_BOOT_FILE:
        return bootfs_import(description, file);
    case FD_KIND_SERVED_FILE:
        return served_import(description, file);
    default:
        return -EINVAL;
    }
}

int fd_import(int fd, const struct fd_description *description)
{
    struct file *file = NULL;

    if (description->kind == FD_KIND_CLOSED)
        return 0;

    int result = open_described(description, &file);
    if (result == 0)
        fd_replace(fd, file, false);
    return result;
}
