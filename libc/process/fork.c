/* fork and execve, which newlib refers to. A program is started with posix_spawn instead. */
#include <unistd.h>

#include <chcore/posix.h>

pid_t fork(void)
{
    return (pid_t)posix_failure(-ENOSYS);
}

int execve(const char *path __unused, char *const argv[] __unused, char *const envp[] __unused)
{
    return (int)posix_failure(-ENOSYS);
}
