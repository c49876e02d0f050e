#define _GNU_SOURCE
#include "redirect.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "shell.h"

/* Gives a new descriptor, or -1 and errno. */
static int open_target(enum redirect_kind kind, const char *target)
{
    if (kind == REDIRECT_READ)
        return open(target, O_RDONLY);
    if (kind != REDIRECT_COPY)
        return open(target, O_WRONLY | O_CREAT | (kind == REDIRECT_APPEND ? O_APPEND : O_TRUNC),
                    0666);
    if (target[0] >= '0' && target[0] < '0' + STANDARD_DESCRIPTORS && target[1] == '\0')
        return dup(target[0] - '0');
    errno = EBADF;
    return -1;
}

static void save(int fd, struct saved_descriptors *saved)
{
    if (!saved->changed[fd]) {
        saved->copies[fd] = fcntl(fd, F_DUPFD_CLOEXEC, STANDARD_DESCRIPTORS);
        saved->changed[fd] = true;
    }
}

void redirect_to(int fd, int source, struct saved_descriptors *saved)
{
    save(fd, saved);
    if (source != fd) {
        dup2(source, fd);
        close(source);
    }
}

bool redirect_apply(int fd, enum redirect_kind kind, const char *target,
                    struct saved_descriptors *saved)
{
    save(fd, saved); /* first: if it is closed, the target may get its number */

    int opened = open_target(kind, target);
    if (opened < 0) {
        complain(1, "%s: %s", target, strerror(errno));
        return false;
    }
    redirect_to(fd, opened, saved);
    return true;
}

bool redirect_from_null(struct saved_descriptors *saved)
{
    return redirect_apply(STDIN_FILENO, REDIRECT_READ, "/dev/null", saved);
}

void redirect_undo(const struct saved_descriptors *saved)
{
    for (int fd = 0; fd < STANDARD_DESCRIPTORS; fd++) {
        if (!saved->changed[fd])
            continue;
        if (saved->copies[fd] < 0) {
            close(fd);
        } else {
            dup2(saved->copies[fd], fd);
            close(saved->copies[fd]);
        }
    }
}

/* If the shell was started with a standard descriptor closed, a pipe's end may have its number. */
static int above_standard(int fd)
{
    if (fd >= STANDARD_DESCRIPTORS)
        return fd;

    int moved = fcntl(fd, F_DUPFD_CLOEXEC, STANDARD_DESCRIPTORS);
    close(fd);
    return moved;
}

bool redirect_make_pipe(int ends[2])
{
    if (pipe2(ends, O_CLOEXEC) < 0) {
        complain(1, "cannot make a pipe: %s",
                 errno == ENOSYS ? "the server `pipe` is not running" : strerror(errno));
        return false;
    }
    ends[0] = above_standard(ends[0]);
    ends[1] = above_standard(ends[1]);
    return true;
}
