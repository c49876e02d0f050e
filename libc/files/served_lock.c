/* fcntl's byte-range locks and flock's whole ones, which the `fs` server keeps. */
#include <limits.h>
#include <unistd.h>

#include "files/served_lease.h"

bool served_has_ever_locked;

struct span {
    uint64_t start, end;
};

/* For any `whence` but SEEK_SET. */
__attribute__((noinline)) static off_t origin(struct file *file, int whence)
{
    struct stat status = {0};

    if (whence == SEEK_CUR)
        return file->ops->seek(file, 0, SEEK_CUR);

    int error = whence == SEEK_END ? file->ops->fstat(file, &status) : -EINVAL;
    return error < 0 ? error : status.st_size;
}

static int to_range(struct file *file, const struct flock *lock, struct span *range)
{
    off_t start = lock->l_whence == SEEK_SET ? 0 : origin(file, lock->l_whence);

    if (start < 0)
        return (int)start;
    if (__builtin_add_overflow(start, lock->l_start, &start))
        return -EOVERFLOW;
    if (start < 0 || (lock->l_len < 0 && start + lock->l_len < 0))
        return -EINVAL;
    if (lock->l_len < 0)
        *range = (struct span){start + lock->l_len, start};
    else
        *range = (struct span){start, lock->l_len ? (uint64_t)start + lock->l_len : FS_LOCK_TO_END};
    return range->end > FS_LOCK_TO_END ? -EOVERFLOW : 0;
}

static void from_range(const struct fs_lock *held, struct flock *lock)
{
    lock->l_type = (short)held->type;
    if (held->type == F_UNLCK)
        return;
    lock->l_whence = SEEK_SET;
    lock->l_start = (off_t)held->start;
    lock->l_len = held->end == FS_LOCK_TO_END ? 0 : (off_t)(held->end - held->start);
    /* newlib's field is a short, and a number that was cut to fit would name another process. */
    lock->l_pid = (short)(held->pid <= SHRT_MAX ? (int)held->pid : -1);
}

__attribute__((noinline)) static int ask_server(struct served_file *self, int command,
                                                struct flock *lock, struct span range)
{
    struct fs_lock request = {self->handle, range.start, range.end, lock->l_type, FS_LOCK_TRY, 0};
    struct fs_lock reply = {0};

    if (command != F_SETLK)
        request.command = command == F_GETLK ? FS_LOCK_TEST : FS_LOCK_WAIT;
    __atomic_store_n(&served_has_ever_locked, true, __ATOMIC_RELAXED);
    if (!__atomic_load_n(&self->lease, __ATOMIC_RELAXED))
        lease_count_call(self);

    long result = fs_call_lock(&self->link->connection, &request, &reply, NULL);
    if (result == 0 && command == F_GETLK)
        from_range(&reply, lock);
    return (int)served_result(result);
}

int served_fcntl(struct file *file, int command, uintptr_t argument)
{
    struct served_file *self = (struct served_file *)file;
    struct flock *lock = (struct flock *)argument;
    int access = file->flags & O_ACCMODE;
    struct span range;

    if (command != F_GETLK && command != F_SETLK && command != F_SETLKW)
        return -EINVAL;
    if (lock->l_type != F_RDLCK && lock->l_type != F_WRLCK && lock->l_type != F_UNLCK)
        return -EINVAL;
    if (command != F_GETLK && access != O_RDWR &&
        lock->l_type == (access == O_RDONLY ? F_WRLCK : F_RDLCK))
        return -EBADF;

    int error = to_range(file, lock, &range);
    if (error < 0)
        return error;
    if (command != F_GETLK && lease_note(self, range.start, range.end, lock->l_type))
        return 0;
    return ask_server(self, command, lock, range);
}

/* POSIX: closing any descriptor of a file releases all of the process's locks on it. */
void served_drop_descriptor(struct file *file)
{
    struct flock all = {.l_type = F_UNLCK, .l_whence = SEEK_SET};

    if (__atomic_load_n(&served_has_ever_locked, __ATOMIC_RELAXED) &&
        !((struct served_file *)file)->keeps_locks)
        served_fcntl(file, F_SETLK, (uintptr_t)&all);
}

int flock(int fd, int operation)
{
    struct file *file = fd_get(fd);
    long result = -ENOTSUP;

    if (!file)
        return (int)posix_failure(-EBADF);
    if (is_served_file(file)) {
        const struct served_file *self = (struct served_file *)file;
        struct fs_handle request = {self->handle, operation};
        result = served_result(fs_call_lock_whole(&self->link->connection, &request, NULL, NULL));
    }
    file_put(file);
    return (int)posix_result(result);
}
