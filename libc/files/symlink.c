/* No file system has symbolic links. */
#include <unistd.h>

#include <chcore/posix.h>

int symlink(const char *target __unused, const char *path __unused)
{
    return (int)posix_failure(-ENOSYS);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): POSIX's prototype */
ssize_t readlink(const char *restrict path, char *restrict text __unused, size_t size __unused)
{
    return access(path, F_OK) < 0 ? -1 : posix_failure(-EINVAL);
}
