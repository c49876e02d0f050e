/* system, popen and pclose: a command line, run by the shell. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chcore/fd.h>
#include <chcore/process.h>

#include "signal/hold.h"
#include "thread/cancel.h"

#define SHELL "/bin/sh"
#define STATUS_NO_SHELL 127

static pid_t children[FD_MAX]; /* by the descriptor of popen's stream */

static long start_shell(const char *command, const struct spawn_fd *change)
{
    char *const argv[] = {"sh", "-c", (char *)command, NULL};
    struct spawn_options options = {
        .program = SHELL, .argv = argv, .fds = change, .fd_count = change != NULL};

    uint32_t was_held = signals_hold();
    long pid = process_spawn(&options, NULL);
    signals_release(was_held);
    return pid;
}

static int status_of(pid_t pid)
{
    int status = 0;

    while (GUARDED(waitpid, pid, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return status;
}

int system(const char *command)
{
    if (!command)
        return GUARDED(access, SHELL, X_OK) == 0;
    cancellation_point();

    long pid = start_shell(command, NULL);
    if (pid == -ENOENT || pid == -ENOEXEC)
        return STATUS_NO_SHELL << 8;
    return pid < 0 ? (int)posix_failure(pid) : status_of((pid_t)pid);
}

FILE *popen(const char *command, const char *mode)
{
    bool writing = mode[0] == 'w';
    int ends[2];

    if ((!writing && mode[0] != 'r') || (mode[1] && strcmp(mode + 1, "e") != 0)) {
        errno = EINVAL;
        return NULL;
    }
    /* Our end reaches no other child, which would keep the command from its end of file. */
    if (pipe2(ends, O_CLOEXEC) < 0)
        return NULL;

    int ours = ends[writing];
    struct spawn_fd theirs = {writing ? STDIN_FILENO : STDOUT_FILENO, ends[!writing]};
    FILE *stream = fdopen(ours, writing ? "w" : "r");
    long pid = stream ? start_shell(command, &theirs) : -errno;

    close(theirs.parent);
    if (pid > 0) {
        children[ours] = (pid_t)pid;
        return stream;
    }
    if (stream)
        (void)fclose(stream);
    else
        close(ours);
    errno = (int)-pid;
    return NULL;
}

int pclose(FILE *stream)
{
    int fd = fileno(stream);
    pid_t pid = fd < 0 ? 0 : __atomic_exchange_n(&children[fd], 0, __ATOMIC_RELAXED);

    if (!pid)
        return (int)posix_failure(-ECHILD);
    (void)fclose(stream);
    return status_of(pid);
}
