#include "fd/table.h"

#include <fcntl.h>
#include <unistd.h>

#define WORD_BITS 64

static struct lock table_lock;
static struct file *files[FD_MAX];
static uint64_t in_use[FD_MAX / WORD_BITS];
static bool closes_on_exec[FD_MAX];

long posix_failure(long error)
{
    errno = (int)-error;
    return -1;
}

static struct file *lookup(int fd)
{
    return (unsigned)fd < FD_MAX ? files[fd] : NULL;
}

static struct file *hold(int fd)
{
    struct file *file = lookup(fd);

    if (file)
        __atomic_add_fetch(&file->references, 1, __ATOMIC_RELAXED);
    return file;
}

static void set(int fd, struct file *file, bool close_on_exec)
{
    uint64_t *word = &in_use[(unsigned)fd / WORD_BITS];
    uint64_t bit = 1UL << (unsigned)fd % WORD_BITS;

    files[fd] = file;
    closes_on_exec[fd] = close_on_exec;
    *word = file ? *word | bit : *word & ~bit;
}

static int lowest_free(unsigned from)
{
    for (; from < FD_MAX; from = (from | (WORD_BITS - 1)) + 1) {
        uint64_t vacant = ~in_use[from / WORD_BITS] >> from % WORD_BITS;
        if (vacant)
            return (int)from + __builtin_ctzl(vacant);
    }
    return -EMFILE;
}

struct file *fd_get(int fd)
{
    lock_acquire(&table_lock);
    struct file *file = hold(fd);
    lock_release(&table_lock);
    return file;
}

void fd_get_all(const struct pollfd *fds, size_t count, struct poll_entry *entries)
{
    lock_acquire(&table_lock);
    for (size_t i = 0; i < count; i++)
        entries[i] = (struct poll_entry){.file = hold(fds[i].fd), .events = fds[i].events};
    lock_release(&table_lock);
}

int fd_next_inherited(int least, struct file **file)
{
    int fd = least;

    lock_acquire(&table_lock);
    while (fd < FD_MAX && (!files[fd] || closes_on_exec[fd]))
        fd++;
    *file = hold(fd);
    lock_release(&table_lock);
    return *file ? fd : -1;
}

int fd_install_from(int least, struct file *file, bool close_on_exec)
{
    lock_acquire(&table_lock);
    int fd = lowest_free(least);
    if (fd >= 0)
        set(fd, file, close_on_exec);
    lock_release(&table_lock);
    if (fd < 0)
        file_put(file);
    return fd;
}

int fd_install(struct file *file, bool close_on_exec)
{
    return fd_install_from(0, file, close_on_exec);
}

/* A kind's `close` may block, so the old file is dropped only after the lock. */
static struct file *exchange(int fd, struct file *file, bool close_on_exec)
{
    lock_acquire(&table_lock);
    struct file *old = files[fd];
    set(fd, file, close_on_exec);
    lock_release(&table_lock);
    if (old && old->ops->drop_descriptor && __atomic_load_n(&old->references, __ATOMIC_RELAXED) > 1)
        old->ops->drop_descriptor(old);
    return old;
}

void fd_replace(int fd, struct file *file, bool close_on_exec)
{
    struct file *old = exchange(fd, file, close_on_exec);

    if (old)
        file_put(old);
}

int fd_flags(int fd)
{
    lock_acquire(&table_lock);
    int result = !lookup(fd) ? -EBADF : closes_on_exec[fd] * FD_CLOEXEC;
    lock_release(&table_lock);
    return result;
}

int fd_set_flags(int fd, int flags)
{
    lock_acquire(&table_lock);
    bool is_open = lookup(fd);
    if (is_open)
        closes_on_exec[fd] = flags & FD_CLOEXEC;
    lock_release(&table_lock);
    return is_open ? 0 : -EBADF;
}

int close(int fd)
{
    struct file *file = (unsigned)fd < FD_MAX ? exchange(fd, NULL, false) : NULL;

    return (int)posix_result(file ? file_put(file) : -EBADF);
}

int dup(int fd)
{
    struct file *file = fd_get(fd);

    return (int)posix_result(file ? fd_install(file, false) : -EBADF);
}

static int duplicate(int fd, int to, bool close_on_exec)
{
    struct file *file = (unsigned)to < FD_MAX ? fd_get(fd) : NULL;

    if (!file)
        return (int)posix_failure(-EBADF);
    if (fd == to)
        file_put(file);
    else
        fd_replace(to, file, close_on_exec);
    return to;
}

int dup2(int fd, int to)
{
    return duplicate(fd, to, false);
}

int dup3(int fd, int to, int flags)
{
    if (fd == to || flags & ~O_CLOEXEC)
        return (int)posix_failure(-EINVAL);
    return duplicate(fd, to, flags);
}
