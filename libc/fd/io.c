/* The POSIX calls that take a descriptor and go to its kind. */
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/stack.h"
#include "fd/parts.h"
#include "fd/table.h"

#define SETTABLE_FLAGS (O_APPEND | O_NONBLOCK)
#define GATHER_BYTES 0x10000

int (*fd_async_control)(struct file *file, enum fd_async what, int value);

/* The file, if it is open with an access mode other than `wrong_mode`. */
static inline struct file *get_unless(int fd, int wrong_mode)
{
    struct file *file = fd_get_inline(fd);

    if (file && (file->flags & O_ACCMODE) == wrong_mode) {
        file_put(file);
        return NULL;
    }
    return file;
}

static inline long finish(struct file *file, long result)
{
    file_put(file);
    return posix_result(result);
}

ssize_t read(int fd, void *bytes, size_t size)
{
    struct file *file = get_unless(fd, O_WRONLY);

    if (!file)
        return posix_failure(-EBADF);
    return finish(file, file->ops->read ? file->ops->read(file, bytes, size) : -EINVAL);
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    struct file *file = get_unless(fd, O_RDONLY);

    if (!file)
        return posix_failure(-EBADF);
    return finish(file, file->ops->write ? file->ops->write(file, bytes, size) : -EINVAL);
}

ssize_t pread(int fd, void *bytes, size_t size, off_t offset)
{
    struct file *file = get_unless(fd, O_WRONLY);

    if (!file)
        return posix_failure(-EBADF);
    if (!file->ops->read_at)
        return finish(file, -ESPIPE);
    return finish(file, offset < 0 ? -EINVAL : file->ops->read_at(file, bytes, size, offset));
}

ssize_t pwrite(int fd, const void *bytes, size_t size, off_t offset)
{
    struct file *file = get_unless(fd, O_RDONLY);

    if (!file)
        return posix_failure(-EBADF);
    if (!file->ops->write_at)
        return finish(file, -ESPIPE);
    return finish(file, offset < 0 ? -EINVAL : file->ops->write_at(file, bytes, size, offset));
}

/* Whether a short read means the end, so that reading on can neither block nor take too much. */
static bool has_offset(int fd)
{
    struct file *file = fd_get(fd);
    bool result = file && file->ops->read_at;

    if (file)
        file_put(file);
    return result;
}

static ssize_t read_each(int fd, const struct iovec *parts, int count)
{
    ssize_t done = 0;

    for (int i = 0; i < count; i++) {
        ssize_t size = read(fd, parts[i].iov_base, parts[i].iov_len);
        if (size < 0)
            return done ? done : size;
        done += size;
        if ((size_t)size < parts[i].iov_len)
            break;
    }
    return done;
}

/* A stream gets one read, since a second might block or take another datagram. */
ssize_t readv(int fd, const struct iovec *parts, int count)
{
    ssize_t size = parts_size(parts, count);

    if (size < 0)
        return posix_failure(size);
    if (size > GATHER_BYTES && has_offset(fd))
        return read_each(fd, parts, count);
    if (size > PAGE_BYTES && is_on_other_stack())
        return WITH_ROOM(readv, fd, parts, count);
    size = size < GATHER_BYTES ? size : GATHER_BYTES;
    char buffer[size + 1];
    size = read(fd, buffer, size);
    if (size > 0)
        parts_scatter(parts, 0, buffer, (size_t)size);
    return size;
}

static ssize_t write_each(int fd, const struct iovec *parts, int count)
{
    ssize_t done = 0;

    for (int i = 0; i < count; i++) {
        ssize_t written = write(fd, parts[i].iov_base, parts[i].iov_len);
        if (written < 0)
            return done ? done : written;
        done += written;
        if ((size_t)written < parts[i].iov_len)
            break;
    }
    return done;
}

__attribute__((noinline)) static ssize_t write_gathered(struct file *file,
                                                        const struct iovec *parts, size_t size)
{
    char buffer[size + 1];

    parts_gather(buffer, parts, 0, size);
    return file->ops->write ? file->ops->write(file, buffer, size) : -EINVAL;
}

/* Whatever could be one datagram is one write. A socket gathers the parts itself, at any size. */
ssize_t writev(int fd, const struct iovec *parts, int count)
{
    ssize_t size = parts_size(parts, count);

    if (size < 0)
        return posix_failure(size);
    if (size > PAGE_BYTES && size <= GATHER_BYTES && is_on_other_stack())
        return WITH_ROOM(writev, fd, parts, count);

    struct file *file = get_unless(fd, O_RDONLY);
    if (!file)
        return posix_failure(-EBADF);
    if (file->ops->write_parts && (file->ops->board || size > GATHER_BYTES))
        return finish(file, file->ops->write_parts(file, parts, count));
    if (size <= GATHER_BYTES)
        return finish(file, write_gathered(file, parts, (size_t)size));
    file_put(file);
    return write_each(fd, parts, count);
}

off_t lseek(int fd, off_t offset, int whence)
{
    struct file *file = fd_get(fd);

    if (!file)
        return posix_failure(-EBADF);
    return finish(file, file->ops->seek ? file->ops->seek(file, offset, whence) : -ESPIPE);
}

int fstat(int fd, struct stat *status)
{
    struct file *file = fd_get_inline(fd);

    if (!file)
        return (int)posix_failure(-EBADF);
    *status = (struct stat){0};
    return (int)finish(file, file->ops->fstat ? file->ops->fstat(file, status) : -ENOSYS);
}

static int change_flags(struct file *file, int mask, int flags)
{
    return (file->ops->change_flags ? file->ops->change_flags : file_change_flags)(file, mask,
                                                                                   flags);
}

static int get_flags(struct file *file)
{
    int flags = change_flags(file, 0, 0);

    return flags < 0 ? flags : flags & (O_ACCMODE | SETTABLE_FLAGS | O_SYNC);
}

static int set_flags(struct file *file, int mask, int flags)
{
    int result = change_flags(file, mask, flags);

    return result < 0 ? result : 0;
}

static int control_async(struct file *file, enum fd_async what, int value)
{
    return file->ops->board && fd_async_control ? fd_async_control(file, what, value) : -EINVAL;
}

static int control(int fd, struct file *file, int command, uintptr_t argument)
{
    switch (command) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        if ((unsigned)argument >= FD_MAX)
            return -EINVAL;
        __atomic_add_fetch(&file->references, 1, __ATOMIC_RELAXED);
        return fd_install_from((int)argument, file, command == F_DUPFD_CLOEXEC);
    case F_GETFD:
        return fd_flags(fd);
    case F_SETFD:
        return fd_set_flags(fd, (int)argument);
    case F_GETFL:
        return get_flags(file);
    case F_SETFL:
        return set_flags(file, SETTABLE_FLAGS, (int)argument);
    case F_SETOWN:
        return control_async(file, FD_ASYNC_SET_OWNER, (int)argument);
    case F_GETOWN:
        return control_async(file, FD_ASYNC_GET_OWNER, 0);
    default:
        return file->ops->fcntl ? file->ops->fcntl(file, command, argument) : -EINVAL;
    }
}

int fcntl(int fd, int command, ...)
{
    struct file *file = fd_get_inline(fd);
    va_list arguments;

    if (!file)
        return (int)posix_failure(-EBADF);
    /* An int, a pointer or nothing: on x86-64 each can be fetched as a word. */
    va_start(arguments, command);
    uintptr_t argument = va_arg(arguments, uintptr_t);
    va_end(arguments);
    return (int)finish(file, control(fd, file, command, argument));
}

/* FIONREAD, for a kind that has no requests of its own. */
static int count_unread(struct file *file, int *count)
{
    struct stat status = {0};
    off_t result = file->ops->seek ? file->ops->fstat(file, &status) : -ENOTTY;

    if (result == 0)
        result = S_ISREG(status.st_mode) ? file->ops->seek(file, 0, SEEK_CUR) : -ENOTTY;
    if (result < 0)
        return (int)result;
    *count = (int)MIN(MAX(status.st_size - result, 0), INT_MAX);
    return 0;
}

int ioctl(int fd, unsigned long request, ...)
{
    struct file *file = fd_get(fd);
    va_list arguments;

    if (!file)
        return (int)posix_failure(-EBADF);
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (request == FIOASYNC)
        return (int)finish(file, control_async(file, FD_ASYNC_SWITCH, *(int *)argument));
    if (request == FIONBIO)
        return (int)finish(file, set_flags(file, O_NONBLOCK, *(int *)argument ? O_NONBLOCK : 0));
    if (file->ops->ioctl)
        return (int)finish(file, file->ops->ioctl(file, request, argument));
    return (int)finish(file, request == FIONREAD ? count_unread(file, argument) : -ENOTTY);
}
