/* The POSIX calls that change a file's size, mode or times, or make its changes durable. */
#include <sys/time.h>
#include <unistd.h>
#include <utime.h>

#include "fd/table.h"
#include "files/mount.h"
#include "system/clock.h"

#define NS_PER_S ((int64_t)NS_PER_SECOND)
#define US_PER_S 1000000

static int finish(struct file *file, int result)
{
    file_put(file);
    return (int)posix_result(result);
}

/* NULL, with errno set, if it cannot. */
static struct file *open_briefly(int directory, const char *path, int access)
{
    struct location at;
    struct file *file = NULL;
    int result = mount_locate_from(directory, path, &at);

    if (result == 0)
        result = location_open_briefly(&at, access, &file);
    return posix_result(result) == 0 ? file : NULL;
}

static inline struct file *get(int fd)
{
    struct file *file = fd_get_inline(fd);

    if (!file)
        errno = EBADF;
    return file;
}

int fsync(int fd)
{
    struct file *file = get(fd);

    return file ? finish(file, file->ops->sync ? file->ops->sync(file) : -EINVAL) : -1;
}

int fdatasync(int fd)
{
    return fsync(fd);
}

static int resize(struct file *file, off_t size)
{
    if (!file)
        return -1;
    if (size < 0 || !file->ops->truncate || (file->flags & O_ACCMODE) == O_RDONLY)
        return finish(file, -EINVAL);
    return finish(file, file->ops->truncate(file, size));
}

int ftruncate(int fd, off_t size)
{
    return resize(get(fd), size);
}

int truncate(const char *path, off_t size)
{
    return resize(open_briefly(AT_FDCWD, path, O_WRONLY), size);
}

static int apply(struct file *file, const struct file_change *change)
{
    return file ? finish(file, file->ops->change ? file->ops->change(file, change) : -EROFS) : -1;
}

int fchmod(int fd, mode_t mode)
{
    return apply(get(fd), &(struct file_change){.sets_mode = true, .mode = mode});
}

int fchmodat(int directory, const char *path, mode_t mode, int flags)
{
    if (flags & ~AT_SYMLINK_NOFOLLOW)
        return (int)posix_failure(-EINVAL);
    return apply(open_briefly(directory, path, O_RDONLY),
                 &(struct file_change){.sets_mode = true, .mode = mode});
}

int chmod(const char *path, mode_t mode)
{
    return fchmodat(AT_FDCWD, path, mode, 0);
}

/* `times` is as for futimens. Times that 64 bits of nanoseconds cannot hold give EINVAL. */
static int set_times(struct file *file, const struct timespec *times)
{
    struct file_change change = {0};
    struct timespec now;

    if (!file)
        return -1;
    clock_gettime(CLOCK_REALTIME, &now);
    for (int i = 0; i < 2; i++) {
        struct timespec time = !times || times[i].tv_nsec == UTIME_NOW ? now : times[i];
        int64_t *ns = &change.time_ns[i];

        change.sets_time[i] = time.tv_nsec != UTIME_OMIT;
        if (change.sets_time[i] && (time.tv_nsec < 0 || time.tv_nsec >= NS_PER_S ||
                                    __builtin_mul_overflow(time.tv_sec, NS_PER_S, ns) ||
                                    __builtin_add_overflow(*ns, time.tv_nsec, ns)))
            return finish(file, -EINVAL);
    }
    return apply(file, &change);
}

int futimens(int fd, const struct timespec times[2])
{
    return set_times(get(fd), times);
}

int utimensat(int directory, const char *path, const struct timespec times[2], int flags)
{
    if (flags & ~AT_SYMLINK_NOFOLLOW)
        return (int)posix_failure(-EINVAL);
    return set_times(open_briefly(directory, path, O_RDONLY), times);
}

static int set_times_in_us(struct file *file, const struct timeval *times)
{
    struct timespec exact[2];

    for (int i = 0; file && times && i < 2; i++) {
        if (times[i].tv_usec < 0 || times[i].tv_usec >= US_PER_S)
            return finish(file, -EINVAL);
        exact[i] = (struct timespec){times[i].tv_sec, times[i].tv_usec * (long)NS_PER_US};
    }
    return set_times(file, times ? exact : NULL);
}

int futimes(int fd, const struct timeval times[2])
{
    return set_times_in_us(get(fd), times);
}

int utimes(const char *path, const struct timeval times[2])
{
    return set_times_in_us(open_briefly(AT_FDCWD, path, O_RDONLY), times);
}

int lutimes(const char *path, const struct timeval times[2])
{
    return utimes(path, times);
}

int utime(const char *path, const struct utimbuf *times)
{
    if (!times)
        return utimes(path, NULL);
    return utimes(path, (struct timeval[]){{times->actime, 0}, {times->modtime, 0}});
}
