/*
 * File descriptors. A descriptor refers to a counted `struct file`, which each kind (console, boot
 * file, socket...) embeds as the first member of its own object. libc's read, write, close, dup,
 * fcntl, poll and the rest go through the kind's table of operations. Everything here returns a
 * negated errno; posix_result turns that into what a POSIX caller expects.
 */
#pragma once

#include <sys/stat.h>
#include <sys/types.h>
#include <sys/uio.h>

#include <chcore/lock.h>
#include <chcore/posix.h>

#define FD_MAX 1024

struct file {
    const struct file_ops *ops;
    uint32_t references;   /* one for each descriptor, and one for each operation in progress */
    int flags;             /* O_RDONLY, O_WRONLY or O_RDWR; O_APPEND and O_NONBLOCK, set by fcntl */
    struct watch *watches; /* one for each place that it has in an epoll */
};

struct poll_entry {
    struct file *file;
    short events;
    short revents; /* 0 on entry; libc drops what was not asked for, but for POLLERR and POLLHUP */
};

/*
 * How a descriptor reaches another process. posix_spawn, fork and SCM_RIGHTS all do it so.
 *
 * 1. The giver calls fd_export, which describes the file in a few words. For a file that a server
 *    keeps, the words are the giver's handle and a secret that the server has drawn.
 * 2. The description travels: in a start block, in the memory that fork copies, or in a message.
 * 3. The taker calls fd_import, which shows the secret to the server over the taker's own
 *    connection, and gets a handle of its own to the same open file. So a handle never works for
 *    any badge but the one that it was given to.
 * 4. Only then may the giver close the file, if fd_kind_has_server says that this matters.
 *
 * If the server has died meanwhile, the taker gets a file that fails as the giver's does. To add a
 * kind, add its importer to libc/start/inherit.c.
 */
enum fd_kind {
    FD_KIND_CONSOLE = 1,
    FD_KIND_NULL,
    FD_KIND_ZERO,
    FD_KIND_RANDOM,
    FD_KIND_BOOT_FILE,
    /* From here on a server keeps the file, and the parent holds it until the child has it. */
    FD_KIND_PIPE,
    FD_KIND_SERVED_FILE,
    FD_KIND_SHARED_BOOT_FILE, /* the server keeps only its offset */
    FD_KIND_SOCKET,
    FD_KIND_LOCAL_SOCKET,
    FD_KIND_COUNTER,
};

static inline bool fd_kind_has_server(uint32_t kind)
{
    return kind > FD_KIND_BOOT_FILE;
}

#define FD_DESCRIPTION_WORDS 4

struct fd_description {
    uint32_t kind;
    int32_t flags; /* libc fills this in */
    uint64_t words[FD_DESCRIPTION_WORDS];
};

struct file_change {
    bool sets_mode;
    bool sets_time[2]; /* of the last access, and of the last modification */
    mode_t mode;
    int64_t time_ns[2];
};

/* Any member but `close` may be NULL, with the outcome in brackets. Threads call concurrently. */
struct file_ops {
    /* libc has checked the access mode. [EINVAL] */
    ssize_t (*read)(struct file *file, void *bytes, size_t size);
    ssize_t (*write)(struct file *file, const void *bytes, size_t size);
    /* At an offset of 0 or more, leaving the file's own alone. [ESPIPE] */
    ssize_t (*read_at)(struct file *file, void *bytes, size_t size, off_t offset);
    ssize_t (*write_at)(struct file *file, const void *bytes, size_t size, off_t offset);
    /* The last reference has gone: frees the object, whatever the result. */
    int (*close)(struct file *file);
    /* `status` arrives zeroed. [ENOSYS] */
    int (*fstat)(struct file *file, struct stat *status);
    /* [ESPIPE] */
    off_t (*seek)(struct file *file, off_t offset, int whence);
    /* Commands other than F_DUPFD*, F_GETFD, F_SETFD, F_GETFL and F_SETFL. [EINVAL] */
    int (*fcntl)(struct file *file, int command, uintptr_t argument);
    /* Requests other than FIONBIO, which sets O_NONBLOCK. [ENOTTY] */
    int (*ioctl)(struct file *file, unsigned long request, void *argument);
    /* The next entry of a directory: 1, or 0 at its end. [ENOTDIR] */
    int (*read_directory)(struct file *file, void *dirent);
    /* [EINVAL] */
    int (*sync)(struct file *file);
    int (*truncate)(struct file *file, off_t size);
    /* [EROFS] */
    int (*change)(struct file *file, const struct file_change *change);
    /* A descriptor was closed, but `close` does not follow yet. [nothing] */
    void (*drop_descriptor)(struct file *file);

    /*
     * Gets all the entries of one poll() that have this table, and waits until one is ready or the
     * deadline. Sets revents and gives how many are ready: 0 at the deadline. Only POLLERR,
     * POLLHUP and the events asked for make an entry ready. [always ready]
     */
    int (*poll)(struct poll_entry *entries, size_t count, deadline_t deadline);
    /*
     * For a poll() over several kinds. Like `poll` with DEADLINE_NOW, but if it gives 0 it has also
     * arranged, with no gap, to notify `notification` when an entry may have become ready. Only
     * then does `poll_disarm` follow, on the same thread. A late or needless notify is harmless.
     * [such a poll fails with ENOSYS if it has to wait]
     */
    int (*poll_arm)(struct poll_entry *entries, size_t count, cap_t notification);
    void (*poll_disarm)(struct poll_entry *entries, size_t count, cap_t notification);

    /* For libc's kinds whose server posts their readiness (<chcore/board.h>). They need no arming.
     */
    struct board_client *board;

    /* Sets `kind` and `words` for another process to import. [ENOTSUP] */
    int (*export)(struct file *file, struct fd_description *description);

    /* A writev of over 64 KiB, which no other writer may come between. [a write for each part] */
    ssize_t (*write_parts)(struct file *file, const struct iovec *parts, int count);
    /*
     * For a kind whose O_APPEND and O_NONBLOCK other processes share. It sets those in `mask` as
     * they are in `flags`, and gives all of the file's flags. [each process has its own]
     */
    int (*change_flags)(struct file *file, int mask, int flags);
};

/* The caller holds the one reference. */
static inline void file_init(struct file *file, const struct file_ops *ops, int flags)
{
    *file = (struct file){.ops = ops, .references = 1, .flags = flags};
}

/* Sets the flags in `mask` as they are in `flags`, in this process, and gives all the file's. */
static inline int file_change_flags(struct file *file, int mask, int flags)
{
    __atomic_or_fetch(&file->flags, flags & mask, __ATOMIC_RELAXED);
    return __atomic_and_fetch(&file->flags, flags | ~mask, __ATOMIC_RELAXED);
}

/* For file_put: takes the file out of every epoll, and closes it. */
int file_close_watched(struct file *file);

/* Drops a reference. Gives the result of `close` if it was the last, and otherwise 0. */
static inline int file_put(struct file *file)
{
    if (__atomic_sub_fetch(&file->references, 1, __ATOMIC_ACQ_REL))
        return 0;
    return __atomic_load_n(&file->watches, __ATOMIC_ACQUIRE) ? file_close_watched(file)
                                                             : file->ops->close(file);
}

/* Gives the lowest free descriptor, or -EMFILE. Takes over the caller's reference either way. */
int fd_install(struct file *file, bool close_on_exec);

/* A new reference to the descriptor's file, for file_put; NULL if it is not open. */
struct file *fd_get(int fd);

/* ENOTSUP: the kind has no `export`, as an epoll has not. */
int fd_export(struct file *file, struct fd_description *description);

/* Gives a file with one reference. The description may be anybody's words: EINVAL. */
int fd_import(const struct fd_description *description, struct file **file);
