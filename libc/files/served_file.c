/*
 * An open file of the `fs` server. Its offset is kept here, so that lseek is no call, until a child
 * inherits the file.
 */
#include <stdlib.h>
#include <unistd.h>

#include "files/served.h"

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

/* `offset` may be FS_AT_OWN or FS_AT_END. Sets `end` if it writes anything. */
static inline ssize_t write_pieces(struct served_file *self, const void *bytes, size_t size,
                                   off_t offset, off_t *end)
{
    size_t done = 0;

    while (done < size) {
        struct fs_handle request = {self->handle, offset < 0 ? offset : offset + (off_t)done};
        struct ipc_payload payload = {.in = (const char *)bytes + done,
                                      .in_length = next_piece(size - done)};
        struct fs_value reply = {0};
        long result = fs_call_write(&self->link->connection, &request, &reply, &payload);

        if (result < 0 && !done)
            return served_result(result);
        if (result <= 0 || (size_t)result > payload.in_length)
            break;
        done += (size_t)result;
        *end = reply.value;
    }

    int error = self->syncs_writes ? served_sync(&self->file) : 0;
    return error < 0 ? error : (ssize_t)done;
}

static ssize_t served_write_at(struct file *file, const void *bytes, size_t size, off_t offset)
{
    off_t end;

    return write_pieces(served(file), bytes, size, offset, &end);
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

static ssize_t served_write(struct file *file, const void *bytes, size_t size)
{
    struct served_file *self = served(file);

    lock_acquire(&self->lock);
    off_t offset = file->flags & O_APPEND ? FS_AT_END : own_offset(self);
    ssize_t result = write_pieces(self, bytes, size, offset, &self->offset);
    lock_release(&self->lock);
    return result;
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

    return (int)served_result(fs_call_truncate(&self->link->connection, &request, NULL, NULL));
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
    free(self->listing);
    free(self);
    return (int)served_result(result);
}

static int served_export(struct file *file, struct fd_description *description)
{
    struct served_file *self = served(file);
    struct fs_value secret = {0};

    lock_acquire(&self->lock);
    struct fs_handle request = {self->handle, own_offset(self)};
    long result = fs_call_share(&self->link->connection, &request, &secret, NULL);
    self->is_shared |= result == 0;
    lock_release(&self->lock);

    description->kind = FD_KIND_SERVED_FILE;
    description->words[0] = self->handle;
    description->words[1] = (uint64_t)secret.value;
    description->words[2] = self->volume;
    description->words[3] = self->syncs_writes;
    /* The child gets a descriptor that is stale too: an old one must not stop every spawn. */
    return served_result(result) == -ESTALE ? 0 : (int)result;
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
};
