/*
 * once PROGRAM [ARG...]: on Linux, what `bench --once` is on ChCore. `chcore compare` compiles it
 * when it is needed, so that the SDK holds no copy of glibc.
 */
#include <err.h>
#include <errno.h>
#include <spawn.h>
#include <stddef.h>
#include <sys/wait.h>

#include <chcore/profile.h>

int main(int argc, char **argv, char **environment)
{
    pid_t child;
    int status;

    if (argc < 2)
        errx(2, "usage: once PROGRAM [ARG...]");
    profile_enter();
    errno = posix_spawn(&child, argv[1], NULL, NULL, argv + 1, environment);
    if (errno || waitpid(child, &status, 0) < 0)
        err(1, "cannot run %s", argv[1]);
    profile_leave(0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
