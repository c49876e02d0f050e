/* The calls that take a path. Each checks all that can fail before it changes anything. */
#include "cache.h"
#include "directory.h"

struct target {
    struct place place; /* the origin's is in no directory, and so cannot be removed or renamed */
    bool wants_directory;
};

static bool is_removed(struct volume *volume, uint32_t directory)
{
    cache_make_room(volume);
    return !inode_get(volume, directory).disk->links;
}

/* Succeeds if the last name's directory exists. Only `target->place.inode` tells if the name does.
 */
static int walk(struct volume *volume, uint32_t origin, const char *path, struct target *target)
{
    struct place *place = &target->place;
    const char *end = path + strlen(path);

    *target = (struct target){.place = {.inode = origin, .is_directory = true}};
    if (*path && *path != '/')
        return -EINVAL;
    if (origin != DISK_ROOT && *path && path[1] && is_removed(volume, origin))
        return -ENOENT;
    while (*path) {
        struct name name = {++path, 0};

        if (place->inode && !place->is_directory)
            return -ENOTDIR;
        if (!*path) {
            target->wants_directory = true;
            break;
        }
        if (!place->inode)
            return -ENOENT;
        path = memchr(path, '/', (size_t)(end - path)) ?: end;
        name.length = (size_t)(path - name.text);
        if (name.length > DISK_NAME_MAX)
            return -ENAMETOOLONG;
        if (!name_is_valid(name))
            return -EINVAL;
        cache_make_room(volume);
        directory_find(volume, place->inode, name, place);
    }
    cache_make_room(volume);
    return 0;
}

static int walk_to_existing(struct volume *volume, uint32_t origin, const char *path,
                            struct target *target)
{
    int error = walk(volume, origin, path, target);

    return error == 0 && !target->place.inode ? -ENOENT : error;
}

long volume_lookup(struct volume *volume, uint32_t origin, const char *path,
                   struct disk_inode *status)
{
    struct target target;

    VOLUME_ENTER(volume);
    int error = walk_to_existing(volume, origin, path, &target);
    if (error)
        return error;
    *status = *inode_get(volume, target.place.inode).disk;
    return target.place.inode;
}

static long create(struct volume *volume, const struct place *place, uint32_t type,
                   uint32_t permissions)
{
    bool is_directory = type == DISK_DIRECTORY;
    long number = log_begin(volume);

    if (number == 0)
        number = inode_reserve(volume);
    if (number < 0)
        return number;

    int error = directory_set(volume, place, (uint32_t)number, is_directory);
    if (error)
        return error;
    permissions &= DISK_PERMISSIONS;
    if (is_directory)
        inode_create(volume, DISK_DIRECTORY | permissions, place->slot.directory);
    else if (type == DISK_FILE)
        inode_create(volume, DISK_FILE | permissions, 0);
    else
        inode_create(volume, DISK_FILE | permissions,
                     type | ((uint32_t)volume->clock() & ~(uint32_t)DISK_TYPE_MASK));
    return number;
}

static long open_existing(struct volume *volume, const struct place *place, unsigned flags)
{
    if (flags & VOLUME_CREATE && flags & VOLUME_EXCLUSIVE)
        return -EEXIST;
    if (place->is_directory && flags & (VOLUME_WRITE | VOLUME_TRUNCATE | VOLUME_CREATE))
        return -EISDIR;
    if (!place->is_directory && flags & VOLUME_DIRECTORY)
        return -ENOTDIR;
    if (flags & VOLUME_WRITE && volume->device->read_only)
        return -EROFS;
    inode_get(volume, place->inode); /* which checks the number */
    if (flags & (VOLUME_WRITE | VOLUME_TRUNCATE) && volume_stands_for(volume, place->inode))
        return -ENXIO;
    return place->inode;
}

static long find_or_create(struct volume *volume, uint32_t origin, const char *path, unsigned flags,
                           uint32_t permissions)
{
    struct target target;

    VOLUME_ENTER(volume);
    int error = walk(volume, origin, path, &target);
    if (error)
        return error;
    if (target.place.inode)
        return open_existing(volume, &target.place, flags);
    if (!(flags & VOLUME_CREATE))
        return -ENOENT;
    if (target.wants_directory || flags & VOLUME_DIRECTORY)
        return -EISDIR;
    return create(volume, &target.place, DISK_FILE, permissions);
}

long volume_open(struct volume *volume, uint32_t origin, const char *path, unsigned flags,
                 uint32_t permissions)
{
    long number = find_or_create(volume, origin, path, flags, permissions);
    int error = number > 0 && flags & VOLUME_TRUNCATE ? volume_truncate(volume, number, 0) : 0;

    if (error)
        return error;
    if (number > 0)
        volume->inodes.nodes[number].opens++;
    return number;
}

static int make(struct volume *volume, uint32_t origin, const char *path, uint32_t type,
                uint32_t permissions)
{
    struct target target;

    VOLUME_ENTER(volume);
    long result = walk(volume, origin, path, &target);
    if (result == 0 && target.place.inode)
        return -EEXIST;
    if (result == 0 && target.wants_directory && type != DISK_DIRECTORY)
        return -ENOENT;
    if (result == 0)
        result = create(volume, &target.place, type, permissions);
    return result < 0 ? (int)result : 0;
}

int volume_make_directory(struct volume *volume, uint32_t origin, const char *path,
                          uint32_t permissions)
{
    return make(volume, origin, path, DISK_DIRECTORY, permissions);
}

int volume_make_node(struct volume *volume, uint32_t origin, const char *path, uint32_t mode)
{
    uint32_t type = mode & DISK_TYPE_MASK;

    if (type != DISK_FILE && type != DISK_FIFO && type != DISK_SOCKET)
        return -EINVAL;
    return make(volume, origin, path, type, mode);
}

/* Whether the name may go, as a directory's or as a file's. */
static int check_removal(struct volume *volume, const struct place *place, bool directory)
{
    if (place->is_directory != directory)
        return directory ? -ENOTDIR : -EISDIR;
    if (!place->slot.directory)
        return -EBUSY;
    inode_get(volume, place->inode); /* which checks the number */
    return volume->inodes.nodes[place->inode].entries ? -ENOTEMPTY : 0;
}

static void count_links(struct volume *volume, uint32_t number, int change)
{
    struct inode inode = inode_get(volume, number);

    inode.disk->links += change;
    inode_changed(volume, inode);
    /* Its ".." must go on meaning the same directory, until volume_close. */
    if (inode_is_directory(inode) && volume->inodes.nodes[number].opens)
        volume->inodes.nodes[inode.disk->parent].opens++;
    inode_collect(volume, number);
}

int volume_remove(struct volume *volume, uint32_t origin, const char *path, bool directory)
{
    struct target target;

    VOLUME_ENTER(volume);
    int error = walk_to_existing(volume, origin, path, &target);
    if (error == 0)
        error = check_removal(volume, &target.place, directory);
    if (error == 0)
        error = log_begin(volume);
    if (error)
        return error;
    directory_clear(volume, &target.place);
    count_links(volume, target.place.inode, -1);
    return 0;
}

static bool is_within(struct volume *volume, uint32_t directory, uint32_t ancestor)
{
    while (directory > DISK_ROOT && directory != ancestor) {
        directory = inode_get(volume, directory).disk->parent;
        cache_make_room(volume);
    }
    return directory == ancestor;
}

int volume_rename(struct volume *volume, uint32_t from_origin, const char *from, uint32_t to_origin,
                  const char *to)
{
    struct target source;
    struct target target;
    const struct place *old = &source.place;

    VOLUME_ENTER(volume);
    int error = walk_to_existing(volume, from_origin, from, &source);
    if (error == 0)
        error = walk(volume, to_origin, to, &target);
    if (error)
        return error;
    if (!old->slot.directory)
        return -EBUSY;
    if (old->inode == target.place.inode)
        return 0;
    if (target.wants_directory && !old->is_directory)
        return -ENOTDIR;
    if (old->is_directory && is_within(volume, target.place.slot.directory, old->inode))
        return -EINVAL;
    if (target.place.inode)
        error = check_removal(volume, &target.place, old->is_directory);
    if (error == 0)
        error = log_begin(volume);
    if (error == 0)
        error = directory_set(volume, &target.place, old->inode, old->is_directory);
    if (error)
        return error;

    struct inode inode = inode_get(volume, old->inode);
    if (old->is_directory)
        inode.disk->parent = target.place.slot.directory;
    inode_changed(volume, inode);
    directory_clear(volume, old);
    if (target.place.inode)
        count_links(volume, target.place.inode, -1);
    return 0;
}

int volume_link(struct volume *volume, uint32_t from_origin, const char *from, uint32_t to_origin,
                const char *to)
{
    struct target source;
    struct target target;

    VOLUME_ENTER(volume);
    int error = walk_to_existing(volume, from_origin, from, &source);
    if (error == 0)
        error = walk(volume, to_origin, to, &target);
    if (error)
        return error;
    if (target.place.inode)
        return -EEXIST;
    if (source.place.is_directory)
        return -EPERM;
    if (target.wants_directory)
        return -ENOENT;
    if (inode_get(volume, source.place.inode).disk->links >= DISK_LINKS_MAX)
        return -EMLINK;
    error = log_begin(volume);
    if (error == 0)
        error = directory_set(volume, &target.place, source.place.inode, false);
    if (error == 0)
        count_links(volume, source.place.inode, 1);
    return error;
}
