#include "whole_lock.h"

#include <fcntl.h>

#include "handle.h"

void whole_lock_release(struct mount *mount, struct open_file *file)
{
    struct open_file **link = &mount->locked_files;

    if (!file->lock)
        return;
    while (*link && *link != file)
        link = &(*link)->next;
    *link = file->next;
    file->lock = 0;
    event_broadcast(&mount->ranges_changed);
}

static bool is_in_the_way(const struct mount *mount, const struct open_file *file, int64_t wanted)
{
    for (const struct open_file *other = mount->locked_files; other; other = other->next) {
        if (other != file && other->inode == file->inode &&
            (wanted == LOCK_EX || other->lock == LOCK_EX))
            return true;
    }
    return false;
}

static long apply(struct mount *mount, badge_t owner, const struct fs_handle *request)
{
    int64_t wanted = request->value & ~LOCK_NB;

    if (wanted != LOCK_SH && wanted != LOCK_EX && wanted != LOCK_UN)
        return -EINVAL;
    /* The handle may be closed during a wait. */
    for (const struct handle *handle; (handle = handle_find(mount, owner, request->handle));) {
        struct open_file *file = handle->file;
        bool must_wait = wanted != LOCK_UN && is_in_the_way(mount, file, wanted);

        if (must_wait && request->value & LOCK_NB)
            return -EWOULDBLOCK;
        /* The old lock goes first, or two sharers that both want more would wait for ever. */
        whole_lock_release(mount, file);
        if (wanted == LOCK_UN)
            return 0;
        if (!must_wait) {
            file->lock = (uint32_t)wanted;
            file->next = mount->locked_files;
            mount->locked_files = file;
            return 0;
        }

        long error = event_wait_interruptibly(&mount->ranges_changed, &mount->lock, DEADLINE_NEVER);
        if (error < 0)
            return error;
    }
    return -EBADF;
}

long fs_serve_lock_whole(struct ipc_request *call, const struct fs_handle *request,
                         struct ipc_none *reply __unused)
{
    struct mount *mount = handle_enter(request->handle);

    return mount_leave(mount, apply(mount, call->badge, request));
}
