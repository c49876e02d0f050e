#include "files/mount.h"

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

int mount_locate(const char *path, struct location *location)
{
    int length = working_directory_resolve(location->absolute, path);

    if (length < 0)
        return length;
    location->lasting_name = *path == '/' ? path : NULL;
    for (size_t i = 0; i < sizeof(mounts) / sizeof(*mounts); i++) {
        const struct filesystem *filesystem = mounts[i].filesystem;
        const char *rest = below(mounts[i].point, location->absolute);

        if (rest && *mounts[i].point)
            location->lasting_name = NULL;
        if (rest && (!filesystem->is_present || filesystem->is_present(mounts[i].volume))) {
            location->filesystem = filesystem;
            location->volume = mounts[i].volume;
            location->path = rest;
            location->length = (size_t)(location->absolute + length - rest);
            return 0;
        }
    }
    return -ENOENT;
}
