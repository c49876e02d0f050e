/* Named semaphores and shared memory objects are files in /tmp, each kind with a prefix. */
#pragma once

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include <chcore/posix.h>

#define OBJECT_FOLDER "/tmp/"
#define OBJECT_PATH_BYTES (sizeof(OBJECT_FOLDER) + NAME_MAX)

static inline int object_path(const char *prefix, const char *name, char path[OBJECT_PATH_BYTES])
{
    name += strspn(name, "/");
    strlcpy(path, prefix, OBJECT_PATH_BYTES);
    if (strlcat(path, name, OBJECT_PATH_BYTES) >= OBJECT_PATH_BYTES)
        return -ENAMETOOLONG;
    return !*name || strchr(name, '/') ? -EINVAL : 0;
}

static inline int object_unlink(const char *prefix, const char *name)
{
    char path[OBJECT_PATH_BYTES];
    int result = object_path(prefix, name, path);

    return result < 0 ? (int)posix_failure(result == -EINVAL ? -ENOENT : result) : unlink(path);
}
