/*
 * fork and the exec family, so that code with a path that needs them still links. A program is
 * started with posix_spawn instead.
 */
#include <unistd.h>

#include <chcore/posix.h>

#include "thread/atfork.h"

pid_t fork(void)
{
    if (atfork_before) {
        atfork_before();
        atfork_after(false);
    }
    return (pid_t)posix_failure(-ENOSYS);
}

int execve(const char *path __unused, char *const argv[] __unused, char *const envp[] __unused)
{
    return (int)posix_failure(-ENOSYS);
}

int execv(const char *path __unused, char *const argv[] __unused)
{
    return (int)posix_failure(-ENOSYS);
}

int execvp(const char *file __unused, char *const argv[] __unused)
{
    return (int)posix_failure(-ENOSYS);
}

int execl(const char *path __unused, const char *argument __unused, ...)
{
    return (int)posix_failure(-ENOSYS);
}

int execle(const char *path __unused, const char *argument __unused, ...)
{
    return (int)posix_failure(-ENOSYS);
}

int execlp(const char *file __unused, const char *argument __unused, ...)
{
    return (int)posix_failure(-ENOSYS);
}
