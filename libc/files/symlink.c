/* No file system has symbolic links. */
#include <fcntl.h>
#include <unistd.h>

#include <chcore/posix.h>

int symlinkat(const char *target __unused, int directory __unused, const char *path __unused)
{
    return (int)posix_failure(-ENOSYS);
}

int symlink(const char *target, const char *path)
{
    return symlinkat(target, AT_FDCWD, path);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): POSIX's prototype */
ssize_t readlinkat(int directory, const char *restrict path, char *restrict text __unused,
                   size_t size __unused)
{
    return faccessat(directory, path, F_OK, 0) < 0 ? -1 : posix_failure(-EINVAL);
}

ssize_t readlink(const char *restrict path, char *restrict text, size_t size)
{
    return readlinkat(AT_FDCWD, path, text, size);
}
