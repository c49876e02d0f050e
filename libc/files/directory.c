#include "files/directory.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fork.h"
#include "files/served.h"

_Static_assert(PATH_BYTES == PATH_MAX && PATH_NAME_MAX == NAME_MAX, "path.h restates the limits");

static struct lock current_lock ZEROED_BY_FORK;
static struct {
    struct fs_origin origin;
    struct file *held; /* or NULL; while it is open, "." and ".." outlast the directory's removal */
    char text[PATH_BYTES];
} current = {.text = "/"};

size_t working_directory_get(char text[PATH_BYTES], struct fs_origin *origin)
{
    lock_acquire(&current_lock);
    size_t length = strlen(current.text);
    memcpy(text, current.text, length + 1);
    *origin = current.origin;
    lock_release(&current_lock);
    return length;
}

/* Takes over the reference to `held`. */
static void set(const char *text, const struct fs_origin *origin, struct file *held)
{
    lock_acquire(&current_lock);
    struct file *old = current.held;
    strlcpy(current.text, text, sizeof(current.text));
    current.origin = *origin;
    current.held = held;
    lock_release(&current_lock);
    if (old)
        file_put(old);
}

/* Nothing is held: a program must be able to start while `fs` is dead or stuck. */
int working_directory_inherit(const char *text, const struct fs_origin *origin)
{
    char normal[PATH_BYTES] = "/";
    size_t length = 1;
    int stop = *text == '/' ? path_append(normal, &length, &text) : -EINVAL;

    if (stop < 0 || stop == PATH_DOT_DOT || !path_end_in_slash(normal))
        return -EINVAL;
    set(normal, origin, NULL);
    return 0;
}

static int change_to(int directory, const char *path)
{
    struct location at;
    struct file *held = NULL;
    int result = mount_locate_from(directory, path, &at);

    if (result == 0)
        result = at.filesystem->enter(&at, false);
    if (result < 0)
        return (int)posix_failure(result);
    /* The origin works without it, so a shortage of handles need not stop a change of directory. */
    if (at.origin.inode)
        (void)location_open_briefly(&at, O_RDONLY, &held);
    set(at.text, &at.origin, held);
    return 0;
}

int chdir(const char *path)
{
    return change_to(AT_FDCWD, path);
}

int fchdir(int fd)
{
    return fd < 0 ? (int)posix_failure(-EBADF) : change_to(fd, ".");
}

/* Gives the length of the absolute path that a location has now, with no slash at its end. */
static long spell(const struct location *at, char result[PATH_BYTES])
{
    size_t point = (size_t)(at->path - at->text);
    size_t rest = at->length - (at->length && at->path[at->length - 1] == '/');
    long middle =
        at->origin.inode ? served_origin_path(at, result + point, PATH_BYTES - 1 - point) : 0;

    if (middle < 0)
        return middle;

    size_t length = point + (size_t)middle + rest;
    if (length >= PATH_BYTES)
        return -ENAMETOOLONG;
    memcpy(result, at->text, point);
    memcpy(result + point + middle, at->path, rest);
    if (!length)
        result[length++] = '/';
    result[length] = '\0';
    return (long)length;
}

/* As elsewhere, a NULL `buffer` asks for one from malloc: of `size` bytes, or enough if that is 0.
 */
char *getcwd(char *buffer, size_t size)
{
    char copy[PATH_BYTES];
    struct location at;
    int error = mount_locate(".", &at);

    if (posix_result(error < 0 ? error : spell(&at, copy)) < 0)
        return NULL;

    size_t needed = strlen(copy) + 1;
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
    char absolute[PATH_BYTES];
    struct location at;
    struct stat status = {0};
    long length = mount_locate(path, &at);

    if (length == 0)
        length = at.filesystem->stat(&at, &status);
    if (length == 0)
        length = spell(&at, absolute);
    if (posix_result(length) < 0)
        return NULL;
    return result ? memcpy(result, absolute, length + 1) : strdup(absolute);
}
