#include "files/descriptor_name.h"

#include <fcntl.h>
#include <string.h>

#define FOLDER "/dev/fd/"

int descriptor_number(const char *path)
{
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    int fd = 0;

    for (size_t i = 0; i < sizeof(standard) / sizeof(*standard); i++)
        if (strcmp(path, standard[i]) == 0)
            return (int)i;
    if (strncmp(path, FOLDER, strlen(FOLDER)) != 0)
        return -1;

    const char *digits = path + strlen(FOLDER);
    const char *at = digits;
    for (; *at >= '0' && *at <= '9' && fd < FD_MAX; at++)
        fd = fd * 10 + (*at - '0');
    return at == digits || *at ? -1 : fd;
}

static int stat_of(struct file *file, struct stat *status)
{
    return file->ops->fstat ? file->ops->fstat(file, status) : -ENOSYS;
}

static int check_flags(struct file *file, int flags)
{
    int access = file->flags & O_ACCMODE;
    struct stat status = {0};

    if (flags & O_CREAT && flags & O_EXCL)
        return -EEXIST;
    if (flags & O_DIRECTORY && (stat_of(file, &status) < 0 || !S_ISDIR(status.st_mode)))
        return -ENOTDIR;
    return access == O_RDWR || access == (flags & O_ACCMODE) ? 0 : -EACCES;
}

int descriptor_reopen(struct file *named, int flags, struct file **file)
{
    int result = check_flags(named, flags);

    if (result < 0)
        file_put(named);
    else
        *file = named;
    return result;
}

int descriptor_describe(struct file *named, struct stat *status)
{
    int result = stat_of(named, status);

    file_put(named);
    return result;
}
