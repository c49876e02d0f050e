/*
 * keeper PROGRAM [ARG...]: runs it with no input, and has its status. A key on standard input ends
 * it early. Whatever it has started ends with it, so that the machine is free to show the output.
 * `chcore compare` compiles this for both systems.
 */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define SETTLING_US 1000

static _Atomic pid_t group;

static _Noreturn void fail(const char *what)
{
    perror(what);
    exit(1);
}

static void *await_key(void *unused)
{
    char key;

    if (read(STDIN_FILENO, &key, 1) < 0)
        fail("cannot wait for a key");
    while (!group)
        usleep(SETTLING_US);
    kill(-group, SIGKILL);
    return unused;
}

int main(int argc, char **argv, char **environment)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    pthread_t watcher;
    pid_t child;
    int status;

    if (argc < 2) {
        fputs("usage: keeper PROGRAM [ARG...]\n", stderr);
        return 2;
    }
    if ((errno = pthread_create(&watcher, NULL, await_key, NULL)))
        fail("cannot start a thread");
    usleep(SETTLING_US); /* so that the watcher is asleep before anything is counted */

    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    if ((errno = posix_spawn(&child, argv[1], &files, &attributes, argv + 1, environment)))
        fail(argv[1]);
    group = child;
    if (waitpid(child, &status, 0) < 0)
        fail("cannot wait for the program");
    kill(-child, SIGKILL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
