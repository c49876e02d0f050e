/* The calls that name a volume, and mostly a path on it. */
#include <string.h>

#include <chcore/process.h>

#include "handle.h"
#include "status.h"
#include "turn.h"
#include "views.h"

_Static_assert(FS_WRITE == VOLUME_WRITE << 1 && FS_CREATE == VOLUME_CREATE << 1 &&
                   FS_EXCLUSIVE == VOLUME_EXCLUSIVE << 1 && FS_TRUNCATE == VOLUME_TRUNCATE << 1 &&
                   FS_DIRECTORY == VOLUME_DIRECTORY << 1,
               "open passes its flags on by a shift");
_Static_assert(sizeof(struct fs_origin) == sizeof(struct volume_bookmark) &&
                   offsetof(struct volume_bookmark, inode) == 0,
               "an origin is a bookmark");

/* A call, with private copies of its one or two paths. */
struct named_call {
    const struct fs_named *request;
    badge_t badge;
    void *reply;
    uint32_t origin;
    uint32_t second_origin;
    const char *second;
    char path[2 * (FS_PATH_MAX + 1)];
};

typedef long named_action(struct mount *mount, const struct named_call *named);

static long copy_paths(struct named_call *named, const struct ipc_request *call, int count)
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
    return first > FS_PATH_MAX || second > FS_PATH_MAX ? -ENAMETOOLONG : 0;
}

static long follow(struct mount *mount, const struct fs_origin *origin, uint32_t *inode)
{
    struct volume_bookmark mark;

    *inode = DISK_ROOT;
    if (!origin->inode)
        return 0;
    memcpy(&mark, origin, sizeof(mark));
    *inode = mark.inode;
    return volume_follow(mount->volume, &mark);
}

/*
 * Checks the call's `count` paths, and runs `act` inside the mount. With two, `request` is the
 * start of a struct fs_two_named.
 */
__attribute__((always_inline)) static inline long serve(named_action *act, int count,
                                                        const struct ipc_request *call,
                                                        const struct fs_named *request, void *reply)
{
    struct named_call named;
    struct mount *mount;
    long error = copy_paths(&named, call, count);

    if (error == 0)
        error = mount_enter(request->volume, &mount);
    if (error)
        return error;
    named.request = request;
    named.badge = call->badge;
    named.reply = reply;
    error = follow(mount, &request->origin, &named.origin);
    if (count == 2 && error >= 0)
        error =
            follow(mount, &((const struct fs_two_named *)request)->second, &named.second_origin);
    return mount_leave(mount, error < 0 ? error : act(mount, &named));
}

/* Whether opening the path would truncate a file in the middle of another's write. */
static bool would_cut_a_write(struct mount *mount, const struct named_call *named)
{
    struct disk_inode inode;

    if (!mount->turns || !(named->request->flags & FS_TRUNCATE))
        return false;

    long number = volume_lookup(mount->volume, named->origin, named->path, &inode);
    return number > 0 && turn_holder(mount, (uint32_t)number);
}

static long open_path(struct mount *mount, const struct named_call *named)
{
    const struct fs_named *request = named->request;
    long result = handle_check_room(mount, named->badge);

    if (would_cut_a_write(mount, named))
        return turn_wait(mount) < 0 ? -ECANCELED : -EAGAIN;
    if (result < 0)
        return result;
    struct open_file *file = open_file_allocate(mount);
    if (!file)
        return -ENOMEM;
    result = volume_open(mount->volume, named->origin, named->path, request->flags >> 1,
                         request->permissions);
    /* libc opens a socket's name for a moment, to change its permissions or times. */
    if (result > 0 && !(request->flags & FS_KEEP_LOCKS) &&
        volume_stands_for(mount->volume, (uint32_t)result)) {
        volume_close(mount->volume, (uint32_t)result);
        result = -ENXIO;
    }
    if (result < 0) {
        open_file_free(mount, file);
        return result;
    }
    if (mount->windows)
        windows_follow_size(mount, (uint32_t)result);
    *file = (struct open_file){.inode = (uint32_t)result,
                               .flags = request->flags & (FS_READ | FS_WRITE)};
    return handle_add(mount, named->badge, file, request->flags & FS_KEEP_LOCKS);
}

static long look_up(struct mount *mount, const struct named_call *named)
{
    struct disk_inode inode;
    long number = volume_lookup(mount->volume, named->origin, named->path, &inode);

    if (number <= 0)
        return number;
    *(struct fs_status *)named->reply = status_of((uint32_t)number, &inode);
    return 0;
}

static long make_directory(struct mount *mount, const struct named_call *named)
{
    return volume_make_directory(mount->volume, named->origin, named->path,
                                 named->request->permissions);
}

static long make_node(struct mount *mount, const struct named_call *named)
{
    return volume_make_node(mount->volume, named->origin, named->path, named->request->permissions);
}

static long remove_path(struct mount *mount, const struct named_call *named)
{
    int result = volume_remove(mount->volume, named->origin, named->path,
                               named->request->flags & FS_DIRECTORY);

    /* SQLite commits by removing its journal, and by default does not sync after that. */
    return result == 0 && named->request->volume == FS_DATA ? volume_sync(mount->volume) : result;
}

static long rename_path(struct mount *mount, const struct named_call *named)
{
    return volume_rename(mount->volume, named->origin, named->path, named->second_origin,
                         named->second);
}

static long link_path(struct mount *mount, const struct named_call *named)
{
    return volume_link(mount->volume, named->origin, named->path, named->second_origin,
                       named->second);
}

static long find_origin(struct mount *mount, const struct named_call *named)
{
    struct disk_inode inode;
    long number = volume_lookup(mount->volume, named->origin, named->path, &inode);

    if (number <= 0)
        return number;
    if ((inode.mode & DISK_TYPE_MASK) == DISK_DIRECTORY && named->request->flags & FS_PARENT)
        number = inode.parent;
    return origin_of(mount->volume, (uint32_t)number, named->reply);
}

static long path_of(struct mount *mount, const struct named_call *named)
{
    struct ipc_request *call = named->reply;
    long length = volume_path_of(mount->volume, named->origin, call->payload, call->out_capacity);

    call->out_length = length < 0 ? 0 : (size_t)length;
    return length;
}

long fs_serve_open(struct ipc_request *call, const struct fs_named *request, struct ipc_none *reply)
{
    long result;

    /* After a wait even the origin may have gone, so the call starts again. */
    do
        result = serve(open_path, 1, call, request, reply);
    while (result == -EAGAIN);
    return result;
}

long fs_serve_look_up(struct ipc_request *call, const struct fs_named *request,
                      struct fs_status *reply)
{
    return serve(look_up, 1, call, request, reply);
}

long fs_serve_make_directory(struct ipc_request *call, const struct fs_named *request,
                             struct ipc_none *reply)
{
    return serve(make_directory, 1, call, request, reply);
}

long fs_serve_make_node(struct ipc_request *call, const struct fs_named *request,
                        struct ipc_none *reply)
{
    return serve(make_node, 1, call, request, reply);
}

long fs_serve_remove(struct ipc_request *call, const struct fs_named *request,
                     struct ipc_none *reply)
{
    return serve(remove_path, 1, call, request, reply);
}

long fs_serve_rename(struct ipc_request *call, const struct fs_two_named *request,
                     struct ipc_none *reply)
{
    return serve(rename_path, 2, call, &request->first, reply);
}

long fs_serve_link(struct ipc_request *call, const struct fs_two_named *request,
                   struct ipc_none *reply)
{
    return serve(link_path, 2, call, &request->first, reply);
}

long fs_serve_find_origin(struct ipc_request *call, const struct fs_named *request,
                          struct fs_origin *reply)
{
    return serve(find_origin, 1, call, request, reply);
}

long fs_serve_path_of(struct ipc_request *call, const struct fs_named *request,
                      struct ipc_none *reply __unused)
{
    return serve(path_of, 1, call, request, call);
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

long fs_serve_last_sync(struct ipc_request *call __unused, const struct ipc_none *request __unused,
                        struct ipc_none *reply __unused)
{
    return mounts_last_checkpoint();
}

long fs_serve_sync_all(struct ipc_request *call __unused, const struct ipc_none *request __unused,
                       struct ipc_none *reply __unused)
{
    return mounts_checkpoint();
}

long fs_serve_page_cache(struct ipc_request *call, const struct fs_value *request,
                         struct ipc_none *reply __unused)
{
    struct process_entry client;

    if (process_describe(badge_pid(call->badge), &client) < 0 || !client.admin)
        return -EPERM;
    return mounts_set_page_cache(request->value != 0);
}
