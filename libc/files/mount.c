#include "files/mount.h"

#include <string.h>

#include "files/boot_file.h"
#include "files/bootfs.h"
#include "files/directory.h"
#include "files/served.h"

#define MOUNT_POINT(text) text, sizeof(text) - 1

/* The first match serves, so the root, whose mount point is "", comes last. */
static const struct mount {
    char point[sizeof(uint64_t)];
    uint32_t length;
    uint32_t volume;
    const struct filesystem *filesystem;
} mounts[] = {
    {MOUNT_POINT("/tmp"), FS_TMP, &served_filesystem},
    {MOUNT_POINT("/data"), FS_DATA, &served_filesystem},
    {MOUNT_POINT(""), 0, &bootfs},
};

#define MOUNT_COUNT (sizeof(mounts) / sizeof(*mounts))

/* Whether the path is at or below the mount point. It may be read beyond its end. */
static inline bool is_below(const struct mount *mount, const char text[PATH_BYTES])
{
    return __builtin_memcmp(text, mount->point, mount->length) == 0 &&
           (text[mount->length] == '/' || !text[mount->length]);
}

/* `at->text` has `length` bytes. The loop is unrolled, which makes each mount point a constant. */
__attribute__((always_inline)) static inline void choose_mount(const struct mount *first,
                                                               struct location *at, size_t length)
{
#pragma GCC unroll 8
    for (const struct mount *mount = mounts; mount < mounts + MOUNT_COUNT; mount++) {
        const struct filesystem *filesystem = mount->filesystem;

        if (mount->length && (mount < first || !is_below(mount, at->text)))
            continue;
        if (mount->length)
            at->lasting_name = NULL;
        /* With an origin, the text would name some other file of the boot image. */
        if (!mount->length || at->origin.inode || filesystem->is_present(mount->volume)) {
            at->filesystem = filesystem;
            at->volume = mount->volume;
            at->path = at->text + mount->length;
            at->length = length - mount->length;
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
