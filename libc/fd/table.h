/* The parts of the descriptor table that only libc uses. */
#pragma once

#include <poll.h>

#include <chcore/fd.h>

#define FD_WORD_BITS 64
#define FD_WORDS (FD_MAX / FD_WORD_BITS)

/* Only table.c changes these. They are here so that the busiest calls can look in them inline. */
extern struct lock fd_table_lock;
extern struct file *fd_table[FD_MAX];
extern bool fd_has_replaced;

/* Under the lock: the descriptor's file, or NULL; and the same with a new reference. */
static inline struct file *fd_lookup(int fd)
{
    return (unsigned)fd < FD_MAX ? fd_table[fd] : NULL;
}

static inline struct file *fd_hold(int fd)
{
    struct file *file = fd_lookup(fd);

    if (file)
        __atomic_add_fetch(&file->references, 1, __ATOMIC_RELAXED);
    return file;
}

__attribute__((always_inline)) static inline struct file *fd_get_inline(int fd)
{
    lock_acquire(&fd_table_lock);
    struct file *file = fd_hold(fd);
    lock_release(&fd_table_lock);
    return file;
}

/*
 * For the kept set, which holds no references. The first is fd_get, and has the table take note
 * when that descriptor is next closed or replaced. The last gives a bit for each that has been.
 */
struct file *fd_get_and_note(int fd);

static inline bool fd_noted_were_replaced(void)
{
    return __atomic_load_n(&fd_has_replaced, __ATOMIC_RELAXED);
}

void fd_take_replaced(uint64_t bits[FD_WORDS]);

/* Puts `file` at `fd`, closing what was there. Takes over the caller's reference. */
void fd_replace(int fd, struct file *file, bool close_on_exec);

/* Like fd_install, for the lowest free descriptor from `least` up. */
int fd_install_from(int least, struct file *file, bool close_on_exec);

/* F_GETFD, and F_SETFD. */
int fd_flags(int fd);
int fd_set_flags(int fd, int flags);

/* The lowest open descriptor from `least` up, with a reference to its file; or -1. */
int fd_next_open(int least, struct file **file, bool *close_on_exec);

/* In the child of a fork: empties the table without closing anything, as all is the parent's. */
void fd_forget_all(void);

enum fd_async {
    FD_ASYNC_SWITCH,
    FD_ASYNC_SET_OWNER,
    FD_ASYNC_GET_OWNER,
};

/* Serves FIOASYNC, F_SETOWN and F_GETOWN for a file with a board. NULL until a socket is made. */
extern int (*fd_async_control)(struct file *file, enum fd_async what, int value);
