/* The files that the `fs` server keeps. */
#pragma once

#include <chcore/proto/fs.h>
#include <chcore/service.h>

#include "files/mount.h"

extern const struct filesystem served_filesystem;

struct served_file {
    struct file file;
    struct link *link; /* to the life of the server that gave the handle */
    uint64_t handle;
    uint32_t volume;
    bool syncs_writes;
    bool keeps_locks;       /* it was opened with OPEN_BRIEFLY */
    uint32_t lock_calls;    /* to the server, for fcntl */
    struct fs_lease *lease; /* the page, or NULL */
    struct lock lease_lock; /* for adding to it */
    /* The rest is under this. */
    struct lock lock;
    bool is_shared; /* with another process; `offset` is then the server's, but for a directory */
    off_t offset;
    struct listing *listing;
};

/* For calls on a file. A handle is bad only if the server, or its disk, has died since. */
static inline long served_result(long result)
{
    return result == -EOWNERDEAD || result == -EBADF ? -ESTALE : result;
}

extern const struct file_ops served_file_ops;

static inline bool is_served_file(const struct file *file)
{
    return file->ops == &served_file_ops;
}

void served_file_free(struct served_file *file);

/* Of an open directory. Gives 0 or a negated errno. */
long served_origin_of(struct file *file, struct fs_origin *origin);

/* Writes the path from the mount point to the location's origin, with no NUL. Gives its length. */
long served_origin_path(const struct location *at, char *path, size_t capacity);

/* Opens a file whose only use is its offset, which starts as given. EIO, ENODEV: there is no /tmp.
 */
int served_open_offset(off_t offset, struct file **file);

/* Gives a reference to the link to the server's present life. */
long served_acquire_link(struct link **link);

/* In the last word of a description. */
enum {
    SERVED_SYNCS_WRITES = 1 << 0,
    SERVED_HAS_EVER_LOCKED = 1 << 1,
};

int served_import(const struct fd_description *description, struct file **file);
void served_describe(uint32_t volume, const struct fs_status *from, struct stat *status);

/* Mappings set these while they need to know that this process may have changed a file's size. */
typedef void served_report(struct file *file);
extern served_report *served_after_truncation;
extern served_report *served_after_write;

static inline void served_report_to(served_report *const *listener, struct file *file)
{
    served_report *report = __atomic_load_n(listener, __ATOMIC_RELAXED);

    if (__builtin_expect(report != NULL, 0))
        report(file);
}

/* Whether this process may have a lock of fcntl's. It lasts through exec, as the locks do. */
extern bool served_has_ever_locked;

/* For exec, once the new program has the files. */
void served_bequeath_locks(void);

/* Members of served_file_ops that have files of their own. */
int served_read_directory(struct file *file, void *entry);
int served_fcntl(struct file *file, int command, uintptr_t argument);
void served_drop_descriptor(struct file *file);
