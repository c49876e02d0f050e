#include "pipe/local_bytes.h"

#include <signal.h>
#include <string.h>
#include <sys/param.h>

#include "fd/parts.h"

static uint16_t wait_flags(const struct pipe_file *socket, int flags)
{
    return flags & MSG_DONTWAIT ? PIPE_DONT_WAIT : (uint16_t)pipe_wait_flags(socket);
}

/* The descriptors go with the first piece. */
static long send_piece(const struct pipe_file *socket, const struct local_transfer *transfer,
                       const struct local_address *to, size_t done)
{
    struct local_request request = {
        .handle = socket->handle,
        .flags = wait_flags(socket, transfer->flags),
        .rights = done ? 0 : (uint16_t)transfer->right_count,
    };
    size_t skipped = request.rights * sizeof(*transfer->rights);
    size_t size = MIN(transfer->size - done, LOCAL_MESSAGE_MAX);
    char *area = ipc_payload_area(&socket->link->connection);
    struct ipc_payload payload = {.in = area, .in_length = skipped + size};

    if (to)
        request.address = *to;
    if (skipped)
        memcpy(area, transfer->rights, skipped);
    parts_gather(area + skipped, transfer->parts, done, size);

    long result = PIPE_CALL(socket, send, &request, NULL, &payload);
    return MIN(result, (long)size);
}

ssize_t local_send(const struct pipe_file *socket, const struct local_transfer *transfer,
                   const struct local_address *to)
{
    size_t done = 0;

    if (!socket->link)
        return -EIO;
    if (socket->type != LOCAL_STREAM && transfer->size > LOCAL_MESSAGE_MAX)
        return -EMSGSIZE;
    do {
        long result = send_piece(socket, transfer, to, done);
        if (result == -EPIPE && !done && socket->type == LOCAL_STREAM &&
            !(transfer->flags & MSG_NOSIGNAL))
            (void)raise(SIGPIPE);
        if (result <= 0)
            return done ? (ssize_t)done : result;
        done += (size_t)result;
    } while (done < transfer->size);
    return (ssize_t)done;
}

static long receive_piece(const struct pipe_file *socket, const struct local_transfer *transfer,
                          size_t done, struct local_received *details)
{
    struct local_receive request = {
        .handle = socket->handle,
        .flags = wait_flags(socket, transfer->flags) |
                 (transfer->flags & MSG_PEEK ? PIPE_PEEK : 0) | (done ? PIPE_CONTINUE : 0),
        .rights = (uint16_t)transfer->right_count,
    };
    size_t skipped = request.rights * sizeof(*transfer->rights);
    size_t size = MIN(transfer->size - done, IPC_PAYLOAD_BYTES - skipped);
    char *area = ipc_payload_area(&socket->link->connection);
    struct ipc_payload payload = {.out = area, .out_capacity = skipped + size};
    long result = PIPE_CALL(socket, receive, &request, details, &payload);

    if (result < 0)
        return result;
    if ((size_t)result > size || details->rights > request.rights ||
        details->from.length > LOCAL_NAME_BYTES) {
        details->rights = 0;
        return -EPROTO;
    }
    if (details->rights && transfer->rights)
        memcpy(transfer->rights, area, details->rights * sizeof(*transfer->rights));
    parts_scatter(transfer->parts, done, area + skipped, (size_t)result);
    return result;
}

ssize_t local_receive(const struct pipe_file *socket, const struct local_transfer *transfer,
                      struct local_received *details)
{
    bool waits_for_all =
        (transfer->flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL && socket->type == LOCAL_STREAM;
    size_t done = 0;

    if (!socket->link)
        return -EIO;
    do {
        long result = receive_piece(socket, transfer, done, details);
        if (result <= 0)
            return done ? (ssize_t)done : result;
        done += (size_t)result;
    } while (waits_for_all && done < transfer->size && !details->rights && !details->lost_rights);
    return (ssize_t)done;
}

ssize_t local_read(struct file *file, void *bytes, size_t size)
{
    struct local_transfer transfer = {.parts = &(struct iovec){bytes, size}, .size = size};
    struct local_received details;

    return size ? local_receive((struct pipe_file *)file, &transfer, &details) : 0;
}

ssize_t local_write_parts(struct file *file, const struct iovec *parts, int count)
{
    struct local_transfer transfer = {.parts = parts, .size = (size_t)parts_size(parts, count)};

    return local_send((struct pipe_file *)file, &transfer, NULL);
}

ssize_t local_write(struct file *file, const void *bytes, size_t size)
{
    struct local_transfer transfer = {.parts = &(struct iovec){(void *)bytes, size}, .size = size};

    return local_send((struct pipe_file *)file, &transfer, NULL);
}
