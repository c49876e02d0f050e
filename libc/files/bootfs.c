#include "files/bootfs.h"

#include <string.h>

#include "files/boot_file.h"
#include "files/boot_image.h"
#include "files/null.h"
#include "terminal/console.h"

static int find(const char *path)
{
    int result = boot_image_load();

    return result < 0 ? result : tree_find(&boot_image, path);
}

static bool is_file_or_directory(const struct tree_node *node)
{
    return S_ISREG(node->mode) || S_ISDIR(node->mode);
}

/* Why `path`, which does not exist, cannot be made: EROFS, unless its directory is missing too. */
static int refuse_creation(const char *path)
{
    char parent[PATH_BYTES];
    size_t length = strlen(path) - 1;

    while (path[length - 1] != '/')
        length--;
    memcpy(parent, path, length);
    parent[length] = '\0';

    int at = find(parent);
    return at < 0 ? at : -EROFS;
}

static int bootfs_open(const char *path, int flags, mode_t mode, struct file **file)
{
    (void)mode;
    int at = find(path);

    if (at < 0)
        return at == -ENOENT && flags & O_CREAT ? refuse_creation(path) : at;

    const struct tree_node *node = &boot_image.nodes[at];
    if (flags & O_CREAT && flags & O_EXCL)
        return -EEXIST;
    if (flags & O_DIRECTORY && !S_ISDIR(node->mode))
        return -ENOTDIR;
    if (S_ISCHR(node->mode) && node->size == FD_KIND_CONSOLE)
        return console_open(open_file_flags(flags), file);
    if (S_ISCHR(node->mode) && node->size == FD_KIND_NULL)
        return null_open(open_file_flags(flags), file);
    if (!is_file_or_directory(node))
        return -ENOTSUP;
    if ((flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC)
        return S_ISDIR(node->mode) ? -EISDIR : -EROFS;
    return boot_file_open(at, open_file_flags(flags), 0, file);
}

static int bootfs_stat(const char *path, struct stat *status)
{
    int at = find(path);

    if (at < 0)
        return at;
    boot_file_describe(at, status);
    return 0;
}

static int bootfs_make_directory(const char *path, mode_t mode)
{
    (void)mode;
    int at = find(path);

    if (at >= 0)
        return -EEXIST;
    return at == -ENOENT ? refuse_creation(path) : at;
}

static int bootfs_remove(const char *path, bool directory)
{
    (void)directory;
    int at = find(path);

    return at < 0 ? at : -EROFS;
}

static int bootfs_rename(const char *from, const char *to)
{
    (void)to;
    return bootfs_remove(from, false);
}

const struct filesystem bootfs = {
    .read_only = true,
    .open = bootfs_open,
    .stat = bootfs_stat,
    .make_directory = bootfs_make_directory,
    .remove = bootfs_remove,
    .rename = bootfs_rename,
};

int bootfs_import(const struct fd_description *description, struct file **file)
{
    uint64_t at = description->words[0];
    off_t offset = (off_t)description->words[1];
    int result = boot_image_load();

    if (result < 0)
        return result;
    if (at >= boot_image.count || offset < 0 || !is_file_or_directory(&boot_image.nodes[at]))
        return -EINVAL;
    return boot_file_open((uint32_t)at, description->flags, offset, file);
}

int bootfs_file(const char *path, const void **bytes, size_t *size)
{
    struct location location;
    int at = mount_locate(path, &location);

    if (at == 0)
        at = location.filesystem == &bootfs ? find(location.path) : -EXDEV;
    if (at < 0)
        return at;

    const struct tree_node *node = &boot_image.nodes[at];
    if (!S_ISREG(node->mode))
        return S_ISDIR(node->mode) ? -EISDIR : -EACCES;
    *bytes = node->bytes;
    *size = node->size;
    return 0;
}
