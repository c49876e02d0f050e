/* A shared memory object is a file in /tmp, so mapping it shares the pages that `fs` keeps. */
#include <fcntl.h>
#include <sys/mman.h>

#include "files/object_name.h"

#define PREFIX OBJECT_FOLDER "shm."

int shm_open(const char *name, int flags, mode_t mode)
{
    char path[OBJECT_PATH_BYTES];
    int result = object_path(PREFIX, name, path);

    return result < 0 ? (int)posix_failure(result) : open(path, flags | O_CLOEXEC, mode);
}

int shm_unlink(const char *name)
{
    return object_unlink(PREFIX, name);
}
