#include "files/mount.h"

#include <string.h>

#include "files/boot_file.h"
#include "files/bootfs.h"
#include "files/directory.h"
#include "files/served.h"

/* The first match serves, so the root, whose mount point is "", comes last. */
static const struct mount {
    const char *point;
    const struct filesystem *filesystem;
    uint32_t volume;
} mounts[] = {
    {"/tmp", &served_filesystem, FS_TMP},
    {"/data", &served_filesystem, FS_DATA},
    {"", &bootfs, 0},
};

/* What follows `point` in `path`, or NULL if the path is not at or below it. */
static const char *below(const char *point, const char *path)
{
    for (; *point; point++, path++) {
        if (*point != *path)
            return NULL;
    }
    return !*path || *path == '/' ? path : NULL;
}

#define MOUNT_COUNT (sizeof(mounts) / sizeof(*mounts))

/* `at->text` has `length` bytes. */
static inline void choose_mount(const struct mount *first, struct location *at, size_t length)
{
    for (const struct mount *mount = first;; mount++) {
        const struct filesystem *filesystem = mount->filesystem;
        const char *rest = below(mount->point, at->text);

        if (!rest)
            continue;
        if (*mount->point)
            at->lasting_name = NULL;
        /* With an origin, the text would name some other file of the boot image. */
        if (at->origin.inode || !filesystem->is_present || filesystem->is_present(mount->volume)) {
            at->filesystem = filesystem;
            at->volume = mount->volume;
            at->path = rest;
            at->length = (size_t)(at->text + length - rest);
            return;
        }
    }
}

static const char *mount_point(uint32_t volume)
{
    const struct mount *mount = mounts;

    while (mount->volume != volume && *mount->point)
        mount++;
    return mount->point;
}

/* Like working_directory_get, for an open directory. */
__attribute__((noinline)) static long start_at(int directory, struct location *at)
{
    struct file *file = fd_get(directory);
    long result = -ENOTDIR;

    if (!file)
        return -EBADF;
    if (is_boot_file(file)) {
        result = boot_file_path(file, at->text);
    } else if (is_served_file(file)) {
        strlcpy(at->text, mount_point(((struct served_file *)file)->volume), PATH_BYTES);
        path_end_in_slash(at->text);
        result = served_origin_of(file, &at->origin);
    }
    file_put(file);
    return result < 0 ? result : (long)strlen(at->text);
}

/*
 * What comes before a "..", or before a last ".", must be a directory, and only its file system
 * knows that directory's parent. So the path is resolved in stretches, each of which ends at one.
 */
static int locate(const struct mount *first, int directory, const char *path, struct location *at)
{
    size_t length = 1;

    if (!path || !*path)
        return path ? -ENOENT : -EFAULT;
    at->lasting_name = *path == '/' ? path : NULL;
    at->ending = PATH_END;
    at->origin = (struct fs_origin){0};
    at->text[0] = '/';
    if (*path != '/') {
        length = directory == AT_FDCWD ? working_directory_get(at->text, &at->origin)
                                       : (size_t)start_at(directory, at);
        if ((long)length < 0)
            return (int)length;
    }
    if (at->origin.inode && !*first->point)
        return -ENOENT;
    for (;;) {
        int stop = path_append(at->text, &length, &path);
        if (stop < 0)
            return stop;
        choose_mount(first, at, length);
        if (stop == PATH_END)
            return 0;

        int error = at->filesystem->enter(at, stop == PATH_DOT_DOT);
        if (error < 0)
            return error;
        length = strlen(at->text);
        if (!*path)
            at->ending = stop;
    }
}

int mount_locate_from(int directory, const char *path, struct location *location)
{
    return locate(mounts, directory, path, location);
}

int mount_locate_in_boot_image(const char *path, struct location *location)
{
    return locate(&mounts[MOUNT_COUNT - 1], AT_FDCWD, path, location);
}
