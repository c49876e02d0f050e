#include "pipe/pipe_file.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "fd/poll_mixed.h"
#include "fd/waiting.h"
#include "pipe/local_bytes.h"

static long offer_board(const ipc_struct_t *connection, const struct board_offer *offer)
{
    return pipe_call_board(connection, offer, NULL, NULL);
}

struct board_client pipe_server = {
    .service = SERVICE(PIPE_SERVER, 0),
    .offer = offer_board,
    .bit = BOARD_OF_PIPE,
    .dead_events = POLLERR,
};

static ssize_t pipe_read(struct file *file, void *bytes, size_t size)
{
    const struct pipe_file *self = (struct pipe_file *)file;
    struct pipe_request request = {self->handle, pipe_wait_flags(self)};
    struct ipc_payload payload = {.out = bytes, .out_capacity = size};

    if (!size && self->kind == FD_KIND_PIPE)
        return 0;

    long result = PIPE_CALL(self, read, &request, NULL, &payload);
    return result < 0 ? result : (ssize_t)payload.out_length;
}

static long write_once(const struct pipe_file *self, const void *bytes, size_t size)
{
    struct pipe_request request = {self->handle, pipe_wait_flags(self)};
    struct ipc_payload payload = {.in = bytes, .in_length = size};
    long result = PIPE_CALL(self, write, &request, NULL, &payload);

    return MIN(result, (long)size);
}

static ssize_t pipe_write(struct file *file, const void *bytes, size_t size)
{
    const struct pipe_file *self = (struct pipe_file *)file;
    size_t done = 0;

    if (self->kind == FD_KIND_COUNTER)
        return write_once(self, bytes, MIN(size, sizeof(uint64_t)));
    while (done < size) {
        long result = write_once(self, (const char *)bytes + done, MIN(size - done, PIPE_CAPACITY));
        if (result == -EPIPE)
            (void)raise(SIGPIPE);
        if (result < 0)
            return done ? (ssize_t)done : result;
        done += (size_t)result;
    }
    return (ssize_t)done;
}

static void release(struct link *link, uint32_t handle)
{
    if (link)
        pipe_call_close(&link->connection, &(struct pipe_request){.handle = handle}, NULL, NULL);
    link_release(link);
}

static int pipe_close(struct file *file)
{
    struct pipe_file *self = (struct pipe_file *)file;

    release(self->link, self->handle);
    free(self);
    return 0;
}

static int ask_status(const struct pipe_file *self, struct pipe_status *status)
{
    struct pipe_request request = {.handle = self->handle};

    return (int)PIPE_CALL(self, status, &request, status, NULL);
}

static mode_t mode_of(const struct pipe_file *self)
{
    if (self->kind == FD_KIND_LOCAL_SOCKET)
        return S_IFSOCK | S_IRWXU | S_IRWXG | S_IRWXO;
    return (self->kind == FD_KIND_PIPE ? S_IFIFO : 0) | S_IRUSR | S_IWUSR;
}

static int pipe_fstat(struct file *file, struct stat *status)
{
    struct pipe_status end = {0};
    int result = ask_status((struct pipe_file *)file, &end);

    *status = (struct stat){.st_mode = mode_of((struct pipe_file *)file),
                            .st_dev = end.device ?: (dev_t)-1, /* no file system's */
                            .st_ino = end.serial,
                            .st_nlink = 1,
                            .st_blksize = PIPE_BUF};
    return result;
}

static int pipe_ioctl(struct file *file, unsigned long request, void *argument)
{
    struct pipe_status end = {0};
    int result = request == FIONREAD ? ask_status((struct pipe_file *)file, &end) : -ENOTTY;

    if (result == 0)
        *(int *)argument = (int)end.pending;
    return result;
}

static long call_waiting(const struct file *file, enum net_waiting waiting)
{
    const struct pipe_file *self = (const struct pipe_file *)file;
    struct pipe_request request = {self->handle, waiting};

    return PIPE_CALL(self, waiting, &request, NULL, NULL);
}

static int pipe_change_flags(struct file *file, int mask, int flags)
{
    return ((struct pipe_file *)file)->is_shared
               ? waiting_change_flags(file, mask, flags, call_waiting)
               : file_change_flags(file, mask, flags);
}

static int pipe_export(struct file *file, struct fd_description *description)
{
    struct pipe_file *self = (struct pipe_file *)file;

    if (!__atomic_exchange_n(&self->is_shared, true, __ATOMIC_RELAXED))
        waiting_hand_over(file, call_waiting);
    description->kind = self->kind;
    description->words[0] = self->handle;
    description->words[1] = self->secret;
    description->words[2] = self->type;
    return 0;
}

#define SHARED_OPERATIONS                                                              \
    .close = pipe_close, .fstat = pipe_fstat, .ioctl = pipe_ioctl, .poll = poll_mixed, \
    .board = &pipe_server, .export = pipe_export, .change_flags = pipe_change_flags

static const struct file_ops pipe_ops = {.read = pipe_read, .write = pipe_write, SHARED_OPERATIONS};

const struct file_ops local_socket_ops = {
    .read = local_read, .write = local_write, .write_parts = local_write_parts, SHARED_OPERATIONS};

struct pipe_file *pipe_file_new(enum fd_kind kind, unsigned type, int flags)
{
    struct pipe_file *self = malloc(sizeof(*self));

    if (!self)
        return NULL;
    *self = (struct pipe_file){.kind = (uint16_t)kind, .type = (uint8_t)type};
    file_init(&self->file, kind == FD_KIND_LOCAL_SOCKET ? &local_socket_ops : &pipe_ops,
              flags & ~O_CLOEXEC);
    return self;
}

int pipe_file_install(struct link *link, const struct pipe_ticket *ticket, enum fd_kind kind,
                      unsigned type, int flags)
{
    struct pipe_file *self = pipe_file_new(kind, type, flags);

    if (!self) {
        release(link, (uint32_t)ticket->handle);
        return -ENOMEM;
    }
    pipe_file_attach(self, link, ticket);
    return fd_install(&self->file, flags & O_CLOEXEC);
}

int pipe_files_install(struct link *link, const struct pipe_pair *pair, enum fd_kind kind,
                       unsigned type, int flags, int fds[2])
{
    bool is_pipe = kind == FD_KIND_PIPE;
    int first = pipe_file_install(link_hold(link), &pair->reading, kind, type,
                                  flags | (is_pipe ? O_RDONLY : O_RDWR));

    if (first < 0) {
        release(link, (uint32_t)pair->writing.handle);
        return first;
    }
    int second =
        pipe_file_install(link, &pair->writing, kind, type, flags | (is_pipe ? O_WRONLY : O_RDWR));
    if (second < 0) {
        close(first);
        return second;
    }
    fds[0] = first;
    fds[1] = second;
    return 0;
}

int pipe_import(const struct fd_description *description, struct file **file)
{
    struct pipe_ticket given = {description->words[0], description->words[1]};
    struct pipe_ticket own = {0};
    struct link *link = NULL;
    struct pipe_file *self = pipe_file_new(
        description->kind, description->words[2] % LOCAL_TYPE_COUNT, description->flags);

    if (!self)
        return -ENOMEM;

    long result = PIPE_OPEN(&link, share, &given, &own);
    if (result < 0 && result != -EBADF && result != -EIO && result != -ENOSYS) {
        free(self);
        return (int)result;
    }
    pipe_file_attach(self, link, &own);
    self->is_shared = true;
    if (result == 0)
        self->file.flags &= ~O_NONBLOCK;
    *file = &self->file;
    return 0;
}
