/* The calls on an open file, apart from its locks. */
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include <chcore/secret.h>

#include "handle.h"
#include "status.h"
#include "turn.h"
#include "views.h"

_Static_assert(FS_TRANSFER_MAX == VOLUME_IO_MAX, "a short transfer must mean the end or no space");

/* Enters the mount. Gives the open file if the caller has it with that access, or else leaves. */
static struct open_file *enter(const struct ipc_request *call, uint64_t id, uint32_t access,
                               struct mount **mount)
{
    *mount = handle_enter(id);

    const struct handle *handle = handle_find(*mount, call->badge, id);
    if (handle && (handle->file->flags & access) == access)
        return handle->file;
    mount_leave(*mount, 0);
    return NULL;
}

/* Gives the handle once no other has the turn, or NULL if it is closed or the wait is cancelled. */
__attribute__((noinline)) static struct handle *await_turn(struct mount *mount, badge_t owner,
                                                           uint64_t id)
{
    for (struct handle *handle; (handle = handle_find(mount, owner, id));) {
        const struct handle *holder = turn_holder(mount, handle->file->inode);
        if (!holder || holder == handle)
            return handle;
        if (turn_wait(mount) < 0)
            break;
    }
    return NULL;
}

/* Like `enter`, for a change of the file's bytes, which may have to wait for its turn. */
static inline struct handle *enter_to_write(const struct ipc_request *call, uint64_t id,
                                            struct mount **mount)
{
    *mount = handle_enter(id);

    struct handle *handle = handle_find(*mount, call->badge, id);
    if (handle && handle->file->flags & FS_WRITE &&
        (!(*mount)->turns || await_turn(*mount, call->badge, id)))
        return handle;
    mount_leave(*mount, 0);
    return NULL;
}

long fs_serve_close(struct ipc_request *call, const struct fs_handle *request,
                    struct ipc_none *reply __unused)
{
    struct mount *mount = handle_enter(request->handle);
    struct handle *handle = handle_find(mount, call->badge, request->handle);

    return mount_leave(mount, handle ? handle_close(mount, handle) : -EBADF);
}

long fs_serve_read(struct ipc_request *call, const struct fs_handle *request,
                   struct ipc_none *reply __unused)
{
    struct mount *mount;
    bool at_own = request->value == FS_AT_OWN;

    if (request->value < FS_AT_OWN)
        return -EINVAL;

    struct open_file *file = enter(call, request->handle, FS_READ, &mount);
    if (!file)
        return -EBADF;

    uint64_t at = at_own ? file->offset : request->value;
    long size = volume_read(mount->volume, file->inode, call->payload, call->out_capacity, at);
    if (size > 0) {
        if (mount->windows)
            windows_read(mount, file->inode, call->payload, (size_t)size, at);
        call->out_length = (size_t)size;
        file->offset += at_own ? size : 0;
    }
    return mount_leave(mount, size);
}

/* Finds where the write begins, and cuts it short at the limit. Gives its size or an error. */
static long fit_within(struct volume *volume, uint32_t number, uint64_t *at, size_t size,
                       uint64_t limit)
{
    if (*at == VOLUME_APPEND) {
        struct disk_inode inode;
        if (volume_status(volume, number, &inode) < 0)
            return -EIO;
        *at = inode.size;
    }
    return *at < limit ? (long)MIN(size, limit - *at) : -ERANGE;
}

__attribute__((always_inline)) static inline long
write_within(struct ipc_request *call, struct fs_limited request, struct fs_value *end)
{
    struct mount *mount;

    if (request.offset < FS_AT_END)
        return -EINVAL;

    const struct handle *handle = enter_to_write(call, request.handle, &mount);
    if (!handle)
        return -EBADF;

    struct open_file *file = handle->file;
    uint64_t at = request.offset;
    long size = (long)call->in_length;
    if (request.offset < 0)
        at = request.offset == FS_AT_END || file->flags & FS_APPEND ? VOLUME_APPEND
                                                                    : (uint64_t)file->offset;
    if (request.limit != UINT64_MAX)
        size = fit_within(mount->volume, file->inode, &at, (size_t)size, request.limit);
    if (size >= 0)
        size = volume_write(mount->volume, file->inode, call->payload, (size_t)size, &at);
    if (mount->windows && size > 0)
        windows_write(mount, file->inode, call->payload, (size_t)size, at - size);
    if (size > 0 && request.offset < 0)
        file->offset = (int64_t)at;
    end->value = (int64_t)at;
    return mount_leave(mount, size);
}

long fs_serve_write(struct ipc_request *call, const struct fs_handle *request, struct fs_value *end)
{
    return write_within(call, (struct fs_limited){request->handle, request->value, UINT64_MAX},
                        end);
}

long fs_serve_write_within(struct ipc_request *call, const struct fs_limited *request,
                           struct fs_value *end)
{
    return write_within(call, *request, end);
}

long fs_serve_turn(struct ipc_request *call, const struct fs_handle *request,
                   struct ipc_none *reply __unused)
{
    struct mount *mount;
    struct handle *handle = enter_to_write(call, request->handle, &mount);

    if (!handle)
        return -EBADF;
    if (request->value)
        turn_take(mount, handle);
    else
        turn_end(mount, handle);
    return mount_leave(mount, 0);
}

long fs_serve_modes(struct ipc_request *call, const struct fs_modes *request,
                    struct ipc_none *reply __unused)
{
    struct mount *mount;
    struct open_file *file = enter(call, request->handle, 0, &mount);
    uint32_t mask = request->mask & (FS_APPEND | FS_NONBLOCK);

    if (!file)
        return -EBADF;
    file->flags = (file->flags & ~mask) | (request->flags & mask);
    return mount_leave(mount, file->flags);
}

static long seek(struct volume *volume, struct open_file *file, const struct fs_seek *request)
{
    int64_t offset = request->whence == SEEK_CUR ? file->offset : 0;

    if (request->whence == SEEK_END) {
        struct disk_inode inode;
        if (volume_status(volume, file->inode, &inode) < 0)
            return -EIO;
        offset = (int64_t)inode.size;
    } else if (request->whence != SEEK_SET && request->whence != SEEK_CUR) {
        return -EINVAL;
    }
    if (__builtin_add_overflow(offset, request->offset, &offset))
        return -EOVERFLOW;
    if (offset < 0)
        return -EINVAL;
    file->offset = offset;
    return offset;
}

long fs_serve_seek(struct ipc_request *call, const struct fs_seek *request,
                   struct ipc_none *reply __unused)
{
    struct mount *mount;
    struct open_file *file = enter(call, request->handle, 0, &mount);

    return file ? mount_leave(mount, seek(mount->volume, file, request)) : -EBADF;
}

static bool add_entry(void *context, const struct volume_entry *found)
{
    struct ipc_request *call = context;
    char *out = (char *)call->payload + call->out_length;
    struct fs_entry entry = {(int64_t)found->next, found->inode, found->mode, found->length};

    if (fs_entry_bytes(found->length) > call->out_capacity - call->out_length)
        return false;
    memcpy(out, &entry, sizeof(entry));
    memcpy(out + sizeof(entry), found->name, found->length);
    call->out_length += fs_entry_bytes(found->length);
    return true;
}

long fs_serve_list(struct ipc_request *call, const struct fs_handle *request,
                   struct ipc_none *reply __unused)
{
    struct mount *mount;

    if (request->value < 0 || call->out_capacity < fs_entry_bytes(DISK_NAME_MAX))
        return -EINVAL;

    struct open_file *file = enter(call, request->handle, FS_READ, &mount);
    if (!file)
        return -EBADF;
    return mount_leave(mount,
                       volume_list(mount->volume, file->inode, request->value, add_entry, call));
}

long fs_serve_status(struct ipc_request *call, const struct fs_handle *request,
                     struct fs_status *status)
{
    struct mount *mount;
    struct disk_inode inode;
    struct open_file *file = enter(call, request->handle, 0, &mount);

    if (!file)
        return -EBADF;

    int result = volume_status(mount->volume, file->inode, &inode);
    if (result == 0)
        *status = status_of(file->inode, &inode);
    return mount_leave(mount, result);
}

long fs_serve_origin_of(struct ipc_request *call, const struct fs_handle *request,
                        struct fs_origin *origin)
{
    struct mount *mount;
    struct open_file *file = enter(call, request->handle, 0, &mount);

    return file ? mount_leave(mount, origin_of(mount->volume, file->inode, origin)) : -EBADF;
}

long fs_serve_truncate(struct ipc_request *call, const struct fs_handle *request,
                       struct ipc_none *reply __unused)
{
    struct mount *mount;

    if (request->value < 0)
        return -EINVAL;

    const struct handle *handle = enter_to_write(call, request->handle, &mount);
    if (!handle)
        return -EBADF;

    int result = volume_truncate(mount->volume, handle->file->inode, request->value);
    windows_follow_size(mount, handle->file->inode);
    return mount_leave(mount, result);
}

long fs_serve_set_attributes(struct ipc_request *call, const struct fs_attributes *request,
                             struct ipc_none *reply __unused)
{
    struct mount *mount;
    struct open_file *file = enter(call, request->handle, 0, &mount);

    if (!file)
        return -EBADF;

    int result =
        volume_set_attributes(mount->volume, file->inode,
                              request->which & FS_SET_PERMISSIONS ? &request->permissions : NULL,
                              request->which & FS_SET_ACCESS ? &request->access_ns : NULL,
                              request->which & FS_SET_MODIFY ? &request->modify_ns : NULL);
    return mount_leave(mount, result);
}

long fs_serve_sync(struct ipc_request *call, const struct fs_handle *request,
                   struct ipc_none *reply __unused)
{
    struct mount *mount;
    const struct open_file *file = enter(call, request->handle, 0, &mount);

    if (!file)
        return -EBADF;

    long result = mount->windows ? windows_write_back(mount, file->inode) : 0;
    return mount_leave(mount, result < 0 ? result : volume_sync(mount->volume));
}

long fs_serve_share(struct ipc_request *call, const struct fs_handle *request,
                    struct fs_value *secret)
{
    struct mount *mount;
    struct open_file *file = enter(call, request->handle, 0, &mount);

    if (!file)
        return -EBADF;
    if (request->value >= 0)
        file->offset = request->value;
    if (!file->secret)
        file->secret = secret_word() | 1;
    secret->value = (int64_t)file->secret;
    return mount_leave(mount, 0);
}

long fs_serve_adopt(struct ipc_request *call, const struct fs_handle *request,
                    struct ipc_none *reply __unused)
{
    struct mount *mount = handle_enter(request->handle);
    const struct handle *handle = handle_with_id(mount, request->handle);
    long result = -EBADF;

    if (handle && request->value && handle->file->secret == (uint64_t)request->value)
        result = handle_check_room(mount, call->badge);
    return mount_leave(mount,
                       result < 0 ? result : handle_add(mount, call->badge, handle->file, false));
}
