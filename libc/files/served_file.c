/*
 * An open file of the `fs` server. Its offset is kept here, so that lseek is no call, until a child
 * inherits the file.
 */
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/limits.h"
#include "files/served_lease.h"

served_report *served_after_truncation;
served_report *served_after_write;

static struct served_file *served(struct file *file)
{
    return (struct served_file *)file;
}

static size_t next_piece(size_t left)
{
    return left < FS_TRANSFER_MAX ? left : FS_TRANSFER_MAX;
}

/* `offset` may be FS_AT_OWN. */
static ssize_t served_read_at(struct file *file, void *bytes, size_t size, off_t offset)
{
    const struct served_file *self = served(file);
    size_t done = 0;

    for (;;) {
        struct fs_handle request = {self->handle, offset < 0 ? offset : offset + (off_t)done};
        struct ipc_payload payload = {.out = (char *)bytes + done,
                                      .out_capacity = next_piece(size - done)};
        long result = fs_call_read(&self->link->connection, &request, NULL, &payload);

        if (result < 0)
            return done ? (ssize_t)done : served_result(result);
        done += payload.out_length;
        if (payload.out_length < FS_TRANSFER_MAX || done == size)
            return (ssize_t)done;
    }
}

static int served_sync(struct file *file)
{
    struct fs_handle request = {served(file)->handle, 0};

    return (int)served_result(fs_call_sync(&served(file)->link->connection, &request, NULL, NULL));
}

/* Goes on from `done` bytes, until all are written or a call writes none. ERANGE: at the limit. */
__attribute__((noinline)) static ssize_t write_rest(const struct served_file *self,
                                                    const void *bytes, size_t size, off_t offset,
                                                    off_t *end, size_t done)
{
    while (done < size) {
        struct fs_limited request = {self->handle, offset < 0 ? offset : offset + (off_t)done,
                                     soft_limit(RLIMIT_FSIZE)};
        struct ipc_payload payload = {.in = (const char *)bytes + done,
                                      .in_length = next_piece(size - done)};
        struct fs_value reply = {0};
        long result = fs_call_write_within(&self->link->connection, &request, &reply, &payload);

        if (result < 0 && !done)
            return served_result(result);
        if (result <= 0 || (size_t)result > payload.in_length)
            break;
        done += (size_t)result;
        *end = reply.value;
    }
    return (ssize_t)done;
}

/*
 * `offset` may be FS_AT_OWN or FS_AT_END. Sets `end` if it writes anything. Most writes have no
 * limit and take one call, whose request then fits in registers.
 */
__attribute__((always_inline)) static inline ssize_t write_pieces(const struct served_file *self,
                                                                  const void *bytes, size_t size,
                                                                  off_t offset, off_t *end)
{
    struct fs_handle request = {self->handle, offset};
    struct ipc_payload payload = {.in = bytes, .in_length = size};
    struct fs_value reply = {0};

    if (!size || size > FS_TRANSFER_MAX || soft_limit(RLIMIT_FSIZE) != RLIM_INFINITY)
        return write_rest(self, bytes, size, offset, end, 0);

    long result = fs_call_write(&self->link->connection, &request, &reply, &payload);
    if (result <= 0)
        return served_result(result);
    *end = reply.value;
    if (__builtin_expect((size_t)result >= size, 1))
        return (ssize_t)size;
    return write_rest(self, bytes, size, offset, end, (size_t)result);
}

/* For what would take a file beyond RLIMIT_FSIZE. Hold no lock, since a handler may run. */
static int refuse_size(void)
{
    (void)raise(SIGXFSZ);
    return -EFBIG;
}

/* Follows each write that a program makes, and passes its result on. */
static inline ssize_t finish_write(struct served_file *self, ssize_t result)
{
    if (result < 0)
        return result == -ERANGE ? refuse_size() : result;
    served_report_to(&served_after_write, &self->file);

    int error = self->syncs_writes ? served_sync(&self->file) : 0;
    return error < 0 ? error : result;
}

static ssize_t served_write_at(struct file *file, const void *bytes, size_t size, off_t offset)
{
    off_t end;

    return finish_write(served(file), write_pieces(served(file), bytes, size, offset, &end));
}

static off_t own_offset(const struct served_file *self)
{
    return self->is_shared ? FS_AT_OWN : self->offset;
}

static ssize_t served_read(struct file *file, void *bytes, size_t size)
{
    struct served_file *self = served(file);

    lock_acquire(&self->lock);
    ssize_t result = served_read_at(file, bytes, size, own_offset(self));
    if (result > 0 && !self->is_shared)
        self->offset += result;
    lock_release(&self->lock);
    return result;
}

/* With the lock held. The server knows whether a shared file appends. */
static inline ssize_t write_on(struct served_file *self, const void *bytes, size_t size)
{
    bool appends = !self->is_shared && self->file.flags & O_APPEND;

    return write_pieces(self, bytes, size, appends ? FS_AT_END : own_offset(self), &self->offset);
}

static long set_turn(const struct served_file *self, bool is_ours)
{
    struct fs_handle request = {self->handle, is_ours};

    return served_result(fs_call_turn(&self->link->connection, &request, NULL, NULL));
}

/* With the lock held. */
static ssize_t write_in_one_turn(struct served_file *self, const struct iovec *parts, int count)
{
    ssize_t result = set_turn(self, true);
    ssize_t done = 0;

    if (result < 0)
        return result;
    for (int i = 0; i < count; i++) {
        result = write_on(self, parts[i].iov_base, parts[i].iov_len);
        done += result > 0 ? result : 0;
        if (result != (ssize_t)parts[i].iov_len)
            break;
    }
    set_turn(self, false);
    return done ? done : result;
}

static ssize_t served_write_parts(struct file *file, const struct iovec *parts, int count)
{
    struct served_file *self = served(file);

    lock_acquire(&self->lock);
    ssize_t result = write_in_one_turn(self, parts, count);
    lock_release(&self->lock);
    return finish_write(self, result);
}

static ssize_t served_write(struct file *file, const void *bytes, size_t size)
{
    struct served_file *self = served(file);

    if (size > FS_TRANSFER_MAX)
        return served_write_parts(file, &(struct iovec){(void *)bytes, size}, 1);
    lock_acquire(&self->lock);
    ssize_t result = write_on(self, bytes, size);
    lock_release(&self->lock);
    return finish_write(self, result);
}

static uint32_t to_modes(int flags)
{
    return (flags & O_APPEND ? FS_APPEND : 0) | (flags & O_NONBLOCK ? FS_NONBLOCK : 0);
}

/* With the lock held. Changes the flags that the server keeps, and takes ours from its answer. */
static int change_shared_flags(struct served_file *self, int mask, int flags)
{
    struct fs_modes request = {self->handle, to_modes(mask), to_modes(flags)};
    long modes = served_result(fs_call_modes(&self->link->connection, &request, NULL, NULL));

    if (modes < 0)
        return (int)modes;
    return file_change_flags(&self->file, O_APPEND | O_NONBLOCK,
                             (modes & FS_APPEND ? O_APPEND : 0) |
                                 (modes & FS_NONBLOCK ? O_NONBLOCK : 0));
}

static int served_change_flags(struct file *file, int mask, int flags)
{
    struct served_file *self = served(file);

    lock_acquire(&self->lock);
    int result = self->is_shared ? change_shared_flags(self, mask, flags)
                                 : file_change_flags(file, mask, flags);
    lock_release(&self->lock);
    return result >= 0 && self->syncs_writes ? result | O_SYNC : result;
}

static off_t new_offset(const struct served_file *self, off_t offset, int whence)
{
    if (whence == SEEK_END || (self->is_shared && !self->listing)) {
        struct fs_seek request = {self->handle, offset, whence};
        return served_result(fs_call_seek(&self->link->connection, &request, NULL, NULL));
    }
    if (whence != SEEK_SET && whence != SEEK_CUR)
        return -EINVAL;
    if (whence == SEEK_CUR && __builtin_add_overflow(self->offset, offset, &offset))
        return -EOVERFLOW;
    return offset < 0 ? -EINVAL : offset;
}

static off_t served_seek(struct file *file, off_t offset, int whence)
{
    struct served_file *self = served(file);

    lock_acquire(&self->lock);
    off_t result = new_offset(self, offset, whence);
    if (result >= 0)
        self->offset = result;
    lock_release(&self->lock);
    return result;
}

static int served_fstat(struct file *file, struct stat *status)
{
    const struct served_file *self = served(file);
    struct fs_handle request = {self->handle, 0};
    struct fs_status reply = {0};
    long result = fs_call_status(&self->link->connection, &request, &reply, NULL);

    if (result == 0)
        served_describe(self->volume, &reply, status);
    return (int)served_result(result);
}

static int served_truncate(struct file *file, off_t size)
{
    const struct served_file *self = served(file);
    struct fs_handle request = {self->handle, size};
    struct stat status = {0};

    if ((rlim_t)size > soft_limit(RLIMIT_FSIZE)) {
        int error = served_fstat(file, &status);
        if (error < 0 || size > status.st_size)
            return error < 0 ? error : refuse_size();
    }

    long result = fs_call_truncate(&self->link->connection, &request, NULL, NULL);
    served_report_to(&served_after_truncation, file);
    return (int)served_result(result);
}

static int served_change(struct file *file, const struct file_change *change)
{
    const struct served_file *self = served(file);
    struct fs_attributes request = {
        .handle = self->handle,
        .which = (change->sets_mode ? FS_SET_PERMISSIONS : 0) |
                 (change->sets_time[0] ? FS_SET_ACCESS : 0) |
                 (change->sets_time[1] ? FS_SET_MODIFY : 0),
        .permissions = change->mode,
        .access_ns = change->time_ns[0],
        .modify_ns = change->time_ns[1],
    };

    return (int)served_result(
        fs_call_set_attributes(&self->link->connection, &request, NULL, NULL));
}

static int served_close(struct file *file)
{
    struct served_file *self = served(file);
    struct fs_handle request = {self->handle, 0};
    long result = fs_call_close(&self->link->connection, &request, NULL, NULL);

    link_release(self->link);
    if (self->lease)
        lease_unmap(self->lease);
    if (self->listing)
        free(self->listing);
    served_file_free(self);
    return (int)served_result(result);
}

static int served_export(struct file *file, struct fd_description *description)
{
    struct served_file *self = served(file);
    struct fs_value secret = {0};

    lock_acquire(&self->lock);
    struct fs_handle request = {self->handle, own_offset(self)};
    long result = fs_call_share(&self->link->connection, &request, &secret, NULL);
    if (result == 0 && !self->is_shared)
        result = change_shared_flags(self, O_APPEND | O_NONBLOCK, file->flags);
    self->is_shared |= result >= 0;
    lock_release(&self->lock);

    description->kind = FD_KIND_SERVED_FILE;
    description->words[0] = self->handle;
    description->words[1] = (uint64_t)secret.value;
    description->words[2] = self->volume;
    description->words[3] = self->syncs_writes ? SERVED_SYNCS_WRITES : 0;
    if (__atomic_load_n(&served_has_ever_locked, __ATOMIC_RELAXED))
        description->words[3] |= SERVED_HAS_EVER_LOCKED;
    /* The child gets a descriptor that is stale too: an old one must not stop every spawn. */
    return result >= 0 || served_result(result) == -ESTALE ? 0 : (int)result;
}

const struct file_ops served_file_ops = {
    .read = served_read,
    .write = served_write,
    .read_at = served_read_at,
    .write_at = served_write_at,
    .close = served_close,
    .fstat = served_fstat,
    .seek = served_seek,
    .fcntl = served_fcntl,
    .read_directory = served_read_directory,
    .sync = served_sync,
    .truncate = served_truncate,
    .change = served_change,
    .drop_descriptor = served_drop_descriptor,
    .export = served_export,
    .write_parts = served_write_parts,
    .change_flags = served_change_flags,
};
