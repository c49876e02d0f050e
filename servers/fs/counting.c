/* A file whose first four bytes are the value of a semaphore. */
#include <limits.h>

#include "handle.h"

static long add(struct mount *mount, badge_t owner, const struct fs_count *request)
{
    /* The handle may be closed during a wait. */
    for (const struct handle *handle; (handle = handle_find(mount, owner, request->handle));) {
        const struct open_file *file = handle->file;
        uint64_t start = 0;
        uint32_t value = 0;

        if (!(file->flags & FS_READ && file->flags & FS_WRITE))
            break;

        long result = volume_read(mount->volume, file->inode, &value, sizeof(value), start);
        if (result != sizeof(value) || value > SEM_VALUE_MAX)
            return result < 0 ? result : -EINVAL;
        if (!request->change)
            return value;
        if (request->change > 0 && value == SEM_VALUE_MAX)
            return -EOVERFLOW;
        if (request->change > 0 || value) {
            value += request->change;
            result = volume_write(mount->volume, file->inode, &value, sizeof(value), &start);
            if (request->change > 0)
                event_broadcast(&mount->count_rose);
            return result < 0 ? result : value;
        }
        result = event_wait_interruptibly(&mount->count_rose, &mount->lock, request->deadline);
        if (result < 0)
            return result;
    }
    return -EBADF;
}

long fs_serve_count(struct ipc_request *call, const struct fs_count *request,
                    struct ipc_none *reply __unused)
{
    if (request->change < -1 || request->change > 1)
        return -EINVAL;

    struct mount *mount = handle_enter(request->handle);
    return mount_leave(mount, add(mount, call->badge, request));
}
