/* Knowing a directory again, whatever has happened to its name. */
#include "cache.h"
#include "directory.h"

#define FNV_PRIME 16777619U

/* For a directory that has a name. The entry is good until the cache makes room. */
static const struct disk_entry *entry_of(struct volume *volume, uint32_t directory, uint32_t parent)
{
    uint32_t offset = volume->inodes.nodes[directory].name_offset;

    return directory_entry(volume, directory_block(volume, parent, offset), offset % DISK_BLOCK);
}

/* This is not names_hash, whose values would help a client to choose names that collide. */
static uint32_t hash_of_name(struct volume *volume, uint32_t directory,
                             const struct disk_inode *inode)
{
    if (directory == DISK_ROOT || !inode->links)
        return 0;

    const struct disk_entry *entry = entry_of(volume, directory, inode->parent);
    uint32_t hash = inode->parent * FNV_PRIME;
    for (size_t i = 0; i < entry->length; i++)
        hash = (hash ^ (unsigned char)entry->name[i]) * FNV_PRIME;
    return hash;
}

int volume_make_bookmark(struct volume *volume, uint32_t directory, struct volume_bookmark *mark)
{
    VOLUME_ENTER(volume);
    cache_make_room(volume);

    struct inode inode = inode_get(volume, directory);
    if (!inode_is_directory(inode))
        return -ENOTDIR;
    *mark = (struct volume_bookmark){directory, hash_of_name(volume, directory, inode.disk),
                                     volume->inodes.births, inode.disk->access_ns};
    return 0;
}

long volume_follow(struct volume *volume, const struct volume_bookmark *mark)
{
    VOLUME_ENTER(volume);
    if (mark->inode < DISK_ROOT || mark->inode >= volume->inodes.count)
        return -ENOENT;
    cache_make_room(volume);

    const struct node *node = &volume->inodes.nodes[mark->inode];
    struct inode inode = inode_get(volume, mark->inode);
    if (!inode_is_directory(inode) || node->birth > mark->births ||
        (!inode.disk->links && !node->opens))
        return -ENOENT;
    /*
     * The disk does not record how often an inode has been used. But a directory's access time is
     * that of its making, to the nanosecond, unless a program sets it; and then its name must do.
     */
    if (mark->births < volume->inodes.births_at_mount && inode.disk->access_ns != mark->access_ns &&
        hash_of_name(volume, mark->inode, inode.disk) != mark->name_hash)
        return -ESTALE;
    return mark->inode;
}

/* Out of line, since gcc keeps the variables of a function with VOLUME_ENTER in memory. */
__attribute__((noinline)) static long spell_path(struct volume *volume, uint32_t directory,
                                                 char *path, size_t capacity)
{
    size_t start = capacity;

    while (directory != DISK_ROOT) {
        cache_make_room(volume);

        const struct disk_inode *inode = inode_get(volume, directory).disk;
        if (!inode->links)
            return -ENOENT;

        const struct disk_entry *entry = entry_of(volume, directory, inode->parent);
        if (entry->length >= start)
            return -ENAMETOOLONG;
        start -= entry->length;
        memcpy(path + start, entry->name, entry->length);
        path[--start] = '/';
        directory = inode->parent;
    }
    memmove(path, path + start, capacity - start);
    return (long)(capacity - start);
}

long volume_path_of(struct volume *volume, uint32_t directory, char *path, size_t capacity)
{
    VOLUME_ENTER(volume);
    return spell_path(volume, directory, path, capacity);
}
