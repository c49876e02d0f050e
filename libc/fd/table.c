#include "fd/table.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/limits.h"
#include "fd/bell.h"
#include "fd/boards.h"
#include "fd/watches.h"

_Static_assert(FD_MAX == OPEN_MAX, "<limits.h> restates the limit");

struct lock fd_table_lock;
struct file *fd_table[FD_MAX];
bool fd_has_replaced;

static uint64_t in_use[FD_WORDS];
static bool closes_on_exec[FD_MAX];
static bool is_noted[FD_MAX];
static uint64_t replaced[FD_WORDS];

static inline void set(int fd, struct file *file, bool close_on_exec)
{
    uint64_t *word = &in_use[(unsigned)fd / FD_WORD_BITS];
    uint64_t bit = 1UL << (unsigned)fd % FD_WORD_BITS;

    fd_table[fd] = file;
    closes_on_exec[fd] = close_on_exec;
    *word = file ? *word | bit : *word & ~bit;
}

static int lowest_free(unsigned from)
{
    for (; from < FD_MAX; from = (from | (FD_WORD_BITS - 1)) + 1) {
        uint64_t vacant = ~in_use[from / FD_WORD_BITS] >> from % FD_WORD_BITS;
        if (vacant)
            return from + __builtin_ctzl(vacant) < descriptor_limit()
                       ? (int)from + __builtin_ctzl(vacant)
                       : -EMFILE;
    }
    return -EMFILE;
}

struct file *fd_get(int fd)
{
    return fd_get_inline(fd);
}

struct file *fd_get_and_note(int fd)
{
    lock_acquire(&fd_table_lock);
    struct file *file = fd_hold(fd);
    if (file)
        is_noted[fd] = true;
    lock_release(&fd_table_lock);
    return file;
}

void fd_take_replaced(uint64_t bits[FD_WORDS])
{
    lock_acquire(&fd_table_lock);
    memcpy(bits, replaced, sizeof(replaced));
    memset(replaced, 0, sizeof(replaced));
    fd_has_replaced = false;
    lock_release(&fd_table_lock);
}

int file_close_watched(struct file *file)
{
    watches_forget(file);
    return file->ops->close(file);
}

int fd_export(struct file *file, struct fd_description *description)
{
    *description = (struct fd_description){.flags = file->flags};
    return file->ops->export ? file->ops->export(file, description) : -ENOTSUP;
}

int fd_next_open(int least, struct file **file, bool *close_on_exec)
{
    int fd = least;

    lock_acquire(&fd_table_lock);
    while (fd < FD_MAX && !fd_table[fd])
        fd++;
    *file = fd_hold(fd);
    *close_on_exec = *file && closes_on_exec[fd];
    lock_release(&fd_table_lock);
    return *file ? fd : -1;
}

void fd_forget_all(void)
{
    fd_table_lock = (struct lock){0};
    memset(fd_table, 0, sizeof(fd_table));
    memset(in_use, 0, sizeof(in_use));
    boards_after_fork();
    if (kept_set_after_fork)
        kept_set_after_fork();
    bells_after_fork(watches_after_fork ? watches_after_fork() : 0);
}

inline int fd_install_from(int least, struct file *file, bool close_on_exec)
{
    lock_acquire(&fd_table_lock);
    int fd = lowest_free(least);
    if (fd >= 0)
        set(fd, file, close_on_exec);
    lock_release(&fd_table_lock);
    if (fd < 0)
        file_put(file);
    return fd;
}

int fd_install(struct file *file, bool close_on_exec)
{
    return fd_install_from(0, file, close_on_exec);
}

/* A kind's `close` may block, so the old file is dropped only after the lock. */
static inline struct file *exchange(int fd, struct file *file, bool close_on_exec)
{
    lock_acquire(&fd_table_lock);
    struct file *old = fd_table[fd];
    set(fd, file, close_on_exec);
    if (__builtin_expect(is_noted[fd], 0)) {
        is_noted[fd] = false;
        replaced[(unsigned)fd / FD_WORD_BITS] |= 1UL << (unsigned)fd % FD_WORD_BITS;
        __atomic_store_n(&fd_has_replaced, true, __ATOMIC_RELAXED);
    }
    lock_release(&fd_table_lock);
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
    lock_acquire(&fd_table_lock);
    int result = !fd_lookup(fd) ? -EBADF : closes_on_exec[fd] * FD_CLOEXEC;
    lock_release(&fd_table_lock);
    return result;
}

int fd_set_flags(int fd, int flags)
{
    lock_acquire(&fd_table_lock);
    bool is_open = fd_lookup(fd);
    if (is_open)
        closes_on_exec[fd] = flags & FD_CLOEXEC;
    lock_release(&fd_table_lock);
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
    struct file *file = (unsigned)to < descriptor_limit() ? fd_get(fd) : NULL;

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
