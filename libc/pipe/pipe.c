/* Pipes, which the pipe server keeps. If it dies, the pipes that it had give EIO. */
#include "pipe/pipe.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include <chcore/proto/pipe.h>
#include <chcore/service.h>

struct pipe_end {
    struct file file;
    struct link *link;
    struct pipe_ticket ticket;
};

static struct service server = SERVICE(PIPE_SERVER, 0);

static const ipc_struct_t *connection_of(const struct file *file)
{
    return &((const struct pipe_end *)file)->link->connection;
}

static long outcome(long result)
{
    if (result == -ENOENT)
        return -ENOSYS; /* this system runs no pipe server */
    return result == -EOWNERDEAD ? -EIO : result;
}

static struct pipe_request request_for(const struct file *file)
{
    return (struct pipe_request){(uint32_t)((const struct pipe_end *)file)->ticket.handle,
                                 file->flags & O_NONBLOCK};
}

static ssize_t pipe_read(struct file *file, void *bytes, size_t size)
{
    struct pipe_request request = request_for(file);
    struct ipc_payload payload = {.out = bytes, .out_capacity = size};
    long result = size ? outcome(pipe_call_read(connection_of(file), &request, NULL, &payload)) : 0;

    return result < 0 ? result : (ssize_t)payload.out_length;
}

static ssize_t pipe_write(struct file *file, const void *bytes, size_t size)
{
    struct pipe_request request = request_for(file);
    size_t done = 0;

    while (done < size) {
        struct ipc_payload payload = {.in = (const char *)bytes + done,
                                      .in_length = MIN(size - done, PIPE_CAPACITY)};
        long result = outcome(pipe_call_write(connection_of(file), &request, NULL, &payload));
        if (result == -EPIPE)
            (void)raise(SIGPIPE);
        if (result < 0)
            return done ? (ssize_t)done : result;
        done += MIN((size_t)result, payload.in_length);
    }
    return (ssize_t)done;
}

static void release(struct link *link, const struct pipe_ticket *ticket)
{
    struct pipe_request request = {.handle = (uint32_t)ticket->handle};

    pipe_call_close(&link->connection, &request, NULL, NULL);
    link_release(link);
}

static int pipe_close(struct file *file)
{
    struct pipe_end *end = (struct pipe_end *)file;

    release(end->link, &end->ticket);
    free(end);
    return 0;
}

static int ask_status(const struct file *file, struct pipe_status *status)
{
    struct pipe_request request = request_for(file);

    return (int)outcome(pipe_call_status(connection_of(file), &request, status, NULL));
}

static int pipe_fstat(struct file *file, struct stat *status)
{
    struct pipe_status pipe = {0};
    int result = ask_status(file, &pipe);

    *status = (struct stat){.st_mode = S_IFIFO | S_IRUSR | S_IWUSR,
                            .st_dev = (dev_t)-1, /* no file system's */
                            .st_ino = pipe.serial,
                            .st_nlink = 1,
                            .st_blksize = PIPE_BUF};
    return result;
}

static int pipe_ioctl(struct file *file, unsigned long request, void *argument)
{
    struct pipe_status pipe = {0};
    int result = request == FIONREAD ? ask_status(file, &pipe) : -ENOTTY;

    if (result == 0)
        *(int *)argument = (int)pipe.pending;
    return result;
}

/* Marks the pipes of servers that have since been replaced, and counts them. */
static int mark_stale(struct poll_entry *entries, size_t count)
{
    int stale = 0;

    for (size_t i = 0; i < count; i++) {
        if (((struct pipe_end *)entries[i].file)->link->is_replaced) {
            entries[i].revents = POLLERR;
            stale++;
        }
    }
    return stale;
}

static int ask_ready(struct poll_entry *entries, size_t count, struct pipe_poll request)
{
    struct pipe_interest interests[count];
    struct ipc_payload payload = {interests, sizeof(interests), interests, sizeof(interests), 0};
    int stale = mark_stale(entries, count);

    if (stale)
        return stale;
    for (size_t i = 0; i < count; i++)
        interests[i] = (struct pipe_interest){.handle = request_for(entries[i].file).handle,
                                              .events = entries[i].events};
    long result = outcome(pipe_call_poll(connection_of(entries->file), &request, NULL, &payload));
    for (size_t i = 0; i < count; i++)
        entries[i].revents = (short)(result == -EIO ? POLLERR : interests[i].revents);
    return (int)(result == -EIO ? (long)count : result);
}

static int pipe_poll(struct poll_entry *entries, size_t count, deadline_t deadline)
{
    return ask_ready(entries, count, (struct pipe_poll){.deadline = deadline});
}

static int pipe_poll_arm(struct poll_entry *entries, size_t count, cap_t notification)
{
    /* If the offer fails then so does the call, and with the better reason. */
    ipc_set_msg_cap(connection_of(entries->file)->endpoint, 0, notification, RIGHT_WRITE);
    return ask_ready(entries, count, (struct pipe_poll){.deadline = DEADLINE_NOW, .arm = true});
}

static void pipe_poll_disarm(struct poll_entry *entries, size_t count __unused,
                             cap_t notification __unused)
{
    pipe_call_disarm(connection_of(entries->file), NULL, NULL, NULL);
}

static int pipe_export(struct file *file, struct fd_description *description)
{
    description->kind = FD_KIND_PIPE;
    description->words[0] = ((struct pipe_end *)file)->ticket.handle;
    description->words[1] = ((struct pipe_end *)file)->ticket.secret;
    return 0;
}

static const struct file_ops pipe_ops = {
    .read = pipe_read,
    .write = pipe_write,
    .close = pipe_close,
    .fstat = pipe_fstat,
    .ioctl = pipe_ioctl,
    .poll = pipe_poll,
    .poll_arm = pipe_poll_arm,
    .poll_disarm = pipe_poll_disarm,
    .export = pipe_export,
};

/* Takes over the handle and a reference to the link, even if it fails. */
static int open_end(struct link *link, const struct pipe_ticket *ticket, int flags,
                    struct file **file)
{
    struct pipe_end *end = malloc(sizeof(*end));

    if (!end) {
        release(link, ticket);
        return -ENOMEM;
    }
    file_init(&end->file, &pipe_ops, flags);
    end->link = link;
    end->ticket = *ticket;
    *file = &end->file;
    return 0;
}

int pipe_import(const struct fd_description *description, struct file **file)
{
    struct pipe_ticket parents = {description->words[0], description->words[1]};
    struct pipe_ticket own = {0};
    struct link *link = NULL;
    long result = LINK_CALL(&server, &link, pipe_call_share(connection, &parents, &own, NULL));

    return result < 0 ? (int)outcome(result) : open_end(link, &own, description->flags, file);
}

static int install_end(struct link *link, const struct pipe_ticket *ticket, int flags)
{
    struct file *file = NULL;
    int result = open_end(link, ticket, flags & ~O_CLOEXEC, &file);

    return result < 0 ? result : fd_install(file, flags & O_CLOEXEC);
}

int pipe2(int fds[2], int flags)
{
    struct pipe_pair pair = {0};
    struct link *link = NULL;

    if (flags & ~(O_CLOEXEC | O_NONBLOCK))
        return (int)posix_failure(-EINVAL);
    long result = LINK_CALL(&server, &link, pipe_call_create(connection, NULL, &pair, NULL));
    if (result < 0)
        return (int)posix_failure(outcome(result));
    int reading = install_end(link_hold(link), &pair.reading, O_RDONLY | flags);
    if (reading < 0) {
        release(link, &pair.writing);
        return (int)posix_failure(reading);
    }
    int writing = install_end(link, &pair.writing, O_WRONLY | flags);
    if (writing < 0) {
        close(reading);
        return (int)posix_failure(writing);
    }
    fds[0] = reading;
    fds[1] = writing;
    return 0;
}

int pipe(int fds[2])
{
    return pipe2(fds, 0);
}
