#include "files/mount.h"

#include "files/bootfs.h"
#include "files/directory.h"

/* The first match serves, so the root, whose mount point is "", comes last. */
static const struct mount {
    const char *point;
    const struct filesystem *filesystem;
} mounts[] = {
    {"", &bootfs},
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
    for (size_t i = 0; i < sizeof(mounts) / sizeof(*mounts); i++) {
        location->filesystem = mounts[i].filesystem;
        location->path = below(mounts[i].point, location->absolute);
        if (location->path)
            return 0;
    }
    return -ENOENT;
}
