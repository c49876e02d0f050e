#include "process/command.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chcore/fd.h>

#include "signal/hold.h"

static pid_t children[FD_MAX]; /* by the descriptor of popen's stream */

long command_start(const char *command, struct spawn_options options)
{
    char *const argv[] = {"sh", "-c", (char *)command, NULL};

    options.program = SHELL;
    options.argv = argv;

    uint32_t was_held = signals_hold();
    long pid = process_spawn(&options, NULL);
    signals_release(was_held);
    return pid;
}

int command_await(pid_t pid)
{
    int status = 0;

    while (GUARDED(waitpid, pid, &status, 0) < 0)
        if (errno != EINTR)
            return -1;
    return status;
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
    struct spawn_options options = {.fds = &theirs, .fd_count = 1};
    long pid = stream ? command_start(command, options) : -errno;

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
    return command_await(pid);
}
