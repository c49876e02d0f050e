#include "files/directory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <chcore/fd.h>

_Static_assert(PATH_BYTES == PATH_MAX && PATH_NAME_MAX == NAME_MAX, "path.h restates the limits");

static struct lock directory_lock;
static char directory[PATH_BYTES] = "/"; /* only the root ends in a slash */

int working_directory_resolve(char result[PATH_BYTES], const char *path)
{
    if (!path)
        return -EFAULT;
    if (*path == '/')
        return path_normalize(result, "/", path);
    lock_acquire(&directory_lock);
    int length = path_normalize(result, directory, path);
    lock_release(&directory_lock);
    return length;
}

int working_directory_set(const char *path)
{
    char normal[PATH_BYTES];
    int length = *path == '/' ? path_normalize(normal, "/", path) : -EINVAL;

    if (length < 0)
        return length;
    if (length > 1 && normal[length - 1] == '/')
        normal[--length] = '\0';
    lock_acquire(&directory_lock);
    memcpy(directory, normal, length + 1);
    lock_release(&directory_lock);
    return 0;
}

int chdir(const char *path)
{
    char normal[PATH_BYTES];
    struct stat status;
    int length = working_directory_resolve(normal, path);

    if (length < 0)
        return (int)posix_failure(length);
    if (stat(normal, &status) < 0)
        return -1;
    return (int)posix_result(S_ISDIR(status.st_mode) ? working_directory_set(normal) : -ENOTDIR);
}

/* As elsewhere, a NULL `buffer` asks for one from malloc: of `size` bytes, or enough if that is 0.
 */
char *getcwd(char *buffer, size_t size)
{
    char copy[PATH_BYTES];

    lock_acquire(&directory_lock);
    size_t needed = strlen(directory) + 1;
    memcpy(copy, directory, needed);
    lock_release(&directory_lock);

    if (!buffer && !size)
        size = needed;
    if (size < needed) {
        errno = size ? ERANGE : EINVAL;
        return NULL;
    }
    if (!buffer)
        buffer = malloc(size);
    return buffer ? memcpy(buffer, copy, needed) : NULL;
}

char *realpath(const char *restrict path, char *restrict result)
{
    char normal[PATH_BYTES];
    struct stat status;
    int length = working_directory_resolve(normal, path);

    if (length < 0)
        errno = -length;
    if (length < 0 || stat(normal, &status) < 0)
        return NULL;
    if (length > 1 && normal[length - 1] == '/')
        normal[--length] = '\0';
    return result ? memcpy(result, normal, length + 1) : strdup(normal);
}
