#include "files/bootfs.h"

#include <string.h>

#include <chcore/bootfs.h>

#include "files/boot_file.h"
#include "files/boot_image.h"
#include "files/boot_names.h"
#include "files/descriptor_name.h"
#include "files/device_file.h"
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

static int bootfs_enter(struct location *location, bool parent)
{
    int at = path_end_in_slash(location->text) ? find(location->text) : -ENAMETOOLONG;

    if (at >= 0 && parent)
        path_strip(location->text);
    return at < 0 ? at : 0;
}

__attribute__((noinline)) static int open_absent(const char *path, int flags, struct file **file)
{
    struct file *named = descriptor_named(path);

    if (named)
        return descriptor_reopen(named, flags, file);
    return flags & O_CREAT ? refuse_creation(path) : -ENOENT;
}

static int bootfs_open(const struct location *location, int flags, mode_t mode __unused,
                       struct file **file)
{
    const char *path = location->path;
    int at = find(path);

    if (at < 0)
        return at == -ENOENT ? open_absent(path, flags, file) : at;

    const struct tree_node *node = &boot_image.nodes[at];
    if (flags & O_CREAT && flags & O_EXCL)
        return -EEXIST;
    if (flags & O_DIRECTORY && !S_ISDIR(node->mode))
        return -ENOTDIR;
    if (S_ISCHR(node->mode) && node->size == FD_KIND_CONSOLE)
        return console_open(open_file_flags(flags), file);
    if (S_ISCHR(node->mode))
        return device_file_open(node->size, open_file_flags(flags), file);
    if (!is_file_or_directory(node))
        return -ENOTSUP;
    if ((flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC)
        return S_ISDIR(node->mode) ? -EISDIR : -EROFS;
    if (location->lasting_name)
        boot_names_add(location->lasting_name, at);
    return boot_file_open(at, open_file_flags(flags), file);
}

static int bootfs_stat(const struct location *location, struct stat *status)
{
    int at = find(location->path);

    if (at < 0) {
        struct file *named = at == -ENOENT ? descriptor_named(location->path) : NULL;
        return named ? descriptor_describe(named, status) : at;
    }
    boot_file_describe(at, status);
    return 0;
}

static int bootfs_usage(const struct location *location __unused, struct statvfs *usage)
{
    for (uint32_t i = 0; i < process_page()->archive_count; i++)
        usage->f_blocks += (process_page()->archive_bytes[i] + PAGE_BYTES - 1) / PAGE_BYTES;
    usage->f_files = boot_image.count;
    usage->f_flag = ST_RDONLY;
    return 0;
}

static int bootfs_make(const struct location *location, mode_t mode __unused)
{
    const char *path = location->path;
    int at = find(path);

    if (at >= 0)
        return -EEXIST;
    return at == -ENOENT ? refuse_creation(path) : at;
}

static int bootfs_remove(const struct location *location, bool directory __unused)
{
    int at = find(location->path);

    return at < 0 ? at : -EROFS;
}

static int bootfs_rename_or_link(const struct location *from, const struct location *to __unused)
{
    return bootfs_remove(from, false);
}

const struct filesystem bootfs = {
    .enter = bootfs_enter,
    .open = bootfs_open,
    .stat = bootfs_stat,
    .usage = bootfs_usage,
    .make = bootfs_make,
    .remove = bootfs_remove,
    .rename = bootfs_rename_or_link,
    .link = bootfs_rename_or_link,
};

int bootfs_import(const struct fd_description *description, struct file **file)
{
    uint64_t at = description->words[BOOT_WORD_NODE];
    int result = boot_image_load();

    if (result < 0)
        return result;
    if (at >= boot_image.count || !is_file_or_directory(&boot_image.nodes[at]))
        return -EINVAL;
    return boot_file_import((uint32_t)at, description, file);
}

static int find_as_given(const char *path)
{
    struct location location;
    int error = mount_locate_in_boot_image(path, &location);

    return error < 0 ? error : find(location.path);
}

int bootfs_file(const char *path, const void **bytes, size_t *size)
{
    int at = find_as_given(path);

    if (at < 0)
        return at;

    const struct tree_node *node = &boot_image.nodes[at];
    if (!S_ISREG(node->mode))
        return S_ISDIR(node->mode) ? -EISDIR : -EACCES;
    *bytes = node->bytes;
    *size = node->size;
    return 0;
}

static void walk(uint32_t directory, char *path, size_t length, bootfs_visitor *visit,
                 void *context)
{
    for (uint32_t at = boot_image.nodes[directory].first_child; at != TREE_NONE;
         at = boot_image.nodes[at].next_sibling) {
        const struct tree_node *node = &boot_image.nodes[at];
        size_t end = length + 1 + node->name_length;

        if (end >= PATH_BYTES || !is_file_or_directory(node))
            continue;
        path[length] = '/';
        memcpy(path + length + 1, node->name, node->name_length);
        path[end] = '\0';
        visit(context, &(struct bootfs_entry){path, node->mode, node->bytes, node->size});
        walk(at, path, end, visit, context);
    }
}

int bootfs_walk(const char *directory, bootfs_visitor *visit, void *context)
{
    char path[PATH_BYTES];
    int at = find_as_given(directory);

    if (at < 0)
        return at;
    walk((uint32_t)at, path, 0, visit, context);
    return 0;
}
