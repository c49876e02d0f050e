/* The calls that name a volume, and mostly a path on it. */
#include <stdlib.h>
#include <string.h>

#include "handle.h"
#include "status.h"

_Static_assert(FS_WRITE == VOLUME_WRITE << 1 && FS_CREATE == VOLUME_CREATE << 1 &&
                   FS_EXCLUSIVE == VOLUME_EXCLUSIVE << 1 && FS_TRUNCATE == VOLUME_TRUNCATE << 1 &&
                   FS_DIRECTORY == VOLUME_DIRECTORY << 1,
               "open passes its flags on by a shift");

struct named_call {
    struct mount *mount;
    const char *second;
    char path[2 * (FS_PATH_MAX + 1)];
};

/* Copies and checks `count` paths, and enters the mount. */
static long enter(struct named_call *named, const struct ipc_request *call, uint32_t volume,
                  int count)
{
    size_t length = call->in_length;

    if (length >= sizeof(named->path))
        return -ENAMETOOLONG;
    memcpy(named->path, call->payload, length);
    named->path[length] = '\0';

    size_t first = strlen(named->path);
    size_t second = first < length ? length - first - 1 : 0;
    named->second = named->path + length - second;
    if (count == 1 ? first != length : first == length || strlen(named->second) != second)
        return -EINVAL;
    if (first > FS_PATH_MAX || second > FS_PATH_MAX)
        return -ENAMETOOLONG;
    return mount_enter(volume, &named->mount);
}

static long open_path(struct mount *mount, badge_t owner, const char *path,
                      const struct fs_named *request)
{
    long result = handle_check_room(mount, owner);
    if (result < 0)
        return result;

    struct open_file *file = malloc(sizeof(*file));
    if (!file)
        return -ENOMEM;
    result = volume_open(mount->volume, path, request->flags >> 1, request->permissions);
    if (result < 0) {
        free(file);
        return result;
    }
    *file = (struct open_file){.inode = (uint32_t)result, .flags = request->flags};
    return handle_add(mount, owner, file);
}

long fs_serve_open(struct ipc_request *call, const struct fs_named *request,
                   struct ipc_none *reply __unused)
{
    struct named_call named;
    long error = enter(&named, call, request->volume, 1);

    if (error < 0)
        return error;
    return mount_leave(named.mount, open_path(named.mount, call->badge, named.path, request));
}

long fs_serve_look_up(struct ipc_request *call, const struct fs_named *request,
                      struct fs_status *status)
{
    struct named_call named;
    struct disk_inode inode;
    long result = enter(&named, call, request->volume, 1);

    if (result < 0)
        return result;
    result = volume_lookup(named.mount->volume, named.path, &inode);
    if (result > 0)
        *status = status_of((uint32_t)result, &inode);
    return mount_leave(named.mount, result < 0 ? result : 0);
}

long fs_serve_make_directory(struct ipc_request *call, const struct fs_named *request,
                             struct ipc_none *reply __unused)
{
    struct named_call named;
    long result = enter(&named, call, request->volume, 1);

    if (result < 0)
        return result;
    result = volume_make_directory(named.mount->volume, named.path, request->permissions);
    return mount_leave(named.mount, result);
}

long fs_serve_remove(struct ipc_request *call, const struct fs_named *request,
                     struct ipc_none *reply __unused)
{
    struct named_call named;
    long result = enter(&named, call, request->volume, 1);

    if (result < 0)
        return result;
    result = volume_remove(named.mount->volume, named.path, request->flags & FS_DIRECTORY);
    /* SQLite commits by removing its journal, and by default does not sync after that. */
    if (result == 0 && request->volume == FS_DATA)
        result = volume_sync(named.mount->volume);
    return mount_leave(named.mount, result);
}

long fs_serve_rename(struct ipc_request *call, const struct fs_named *request,
                     struct ipc_none *reply __unused)
{
    struct named_call named;
    long error = enter(&named, call, request->volume, 2);

    if (error < 0)
        return error;
    return mount_leave(named.mount, volume_rename(named.mount->volume, named.path, named.second));
}

long fs_serve_link(struct ipc_request *call, const struct fs_named *request,
                   struct ipc_none *reply __unused)
{
    struct named_call named;
    long error = enter(&named, call, request->volume, 2);

    if (error < 0)
        return error;
    return mount_leave(named.mount, volume_link(named.mount->volume, named.path, named.second));
}

long fs_serve_usage(struct ipc_request *call __unused, const struct fs_named *request,
                    struct fs_usage *reply)
{
    struct mount *mount;
    long error = mount_enter(request->volume, &mount);

    if (error < 0)
        return error;

    struct volume_usage usage = volume_usage(mount->volume);
    *reply = (struct fs_usage){usage.blocks, usage.free_blocks, usage.inodes, usage.free_inodes,
                               mount->disk.device.read_only};
    return mount_leave(mount, 0);
}

long fs_serve_sync_all(struct ipc_request *call __unused, const struct ipc_none *request __unused,
                       struct ipc_none *reply __unused)
{
    return mounts_checkpoint();
}

long fs_serve_page_cache(struct ipc_request *call __unused, const struct fs_value *request,
                         struct ipc_none *reply __unused)
{
    return mounts_set_page_cache(request->value != 0);
}
