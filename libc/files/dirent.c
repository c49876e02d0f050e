/* Reading directories. A DIR is a descriptor and room for one entry. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <chcore/fd.h>

struct __directory {
    int fd;
    struct dirent entry;
};

DIR *fdopendir(int fd)
{
    struct stat status;

    if (fstat(fd, &status) < 0)
        return NULL;
    if (!S_ISDIR(status.st_mode)) {
        errno = ENOTDIR;
        return NULL;
    }

    DIR *directory = malloc(sizeof(*directory));
    if (directory)
        directory->fd = fd;
    return directory;
}

DIR *opendir(const char *path)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);

    if (fd >= 0 && !directory)
        close(fd);
    return directory;
}

struct dirent *readdir(DIR *directory)
{
    struct file *file = fd_get(directory->fd);
    int result = -EBADF;

    if (file) {
        const struct file_ops *ops = file->ops;
        result = ops->read_directory ? ops->read_directory(file, &directory->entry) : -ENOTDIR;
        file_put(file);
    }
    if (posix_result(result) <= 0)
        return NULL;

    struct dirent *entry = &directory->entry;
    entry->d_reclen = offsetof(struct dirent, d_name) + strlen(entry->d_name) + 1;
    return entry;
}

long telldir(DIR *directory)
{
    return lseek(directory->fd, 0, SEEK_CUR);
}

void seekdir(DIR *directory, long position)
{
    lseek(directory->fd, position, SEEK_SET);
}

void rewinddir(DIR *directory)
{
    seekdir(directory, 0);
}

int dirfd(DIR *directory)
{
    return directory->fd;
}

int closedir(DIR *directory)
{
    int fd = directory->fd;

    free(directory);
    return close(fd);
}
