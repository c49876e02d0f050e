#include "socket/bytes.h"

#include <sys/param.h>

#include "fd/parts.h"
#include "signal/hooks.h"

/* A peer's going is not fatal by default: only a program that is ready for SIGPIPE gets one. */
ssize_t send_failed(long result, int flags)
{
    if (result == -EPIPE && !(flags & MSG_NOSIGNAL) && signals_raise_if_expected)
        signals_raise_if_expected(SIGPIPE);
    return result < 0 ? result : -EPROTO;
}

ssize_t socket_send_bytes(const struct socket_file *socket, const char *bytes, size_t size,
                          int flags, struct net_address to)
{
    size_t most = socket->type == NET_STREAM ? CALL_BYTES : size;
    size_t sent = 0;

    if (flags & ~SEND_FLAGS)
        return -EOPNOTSUPP;
    if (!bytes && size)
        return -EFAULT;
    for (;;) {
        size_t piece = MIN(most, size - sent);
        ssize_t result = send_once(socket, bytes + sent, piece, flags, to);
        if (result < 0)
            return sent ? (ssize_t)sent : result;
        sent += result;
        if (sent == size || (size_t)result < piece)
            return (ssize_t)sent;
    }
}

/* Each piece is gathered straight into the call's buffer. A datagram is always one piece. */
ssize_t socket_send_parts(const struct socket_file *socket, const struct iovec *parts, size_t size,
                          int flags, struct net_address to)
{
    size_t most = socket->type == NET_STREAM ? CALL_BYTES : IPC_PAYLOAD_BYTES;
    size_t sent = 0;

    if (!socket->link)
        return -ENETDOWN;
    for (;;) {
        char *area = ipc_payload_area(&socket->link->connection);
        size_t piece = MIN(most, size - sent);

        parts_gather(area, parts, sent, piece);
        ssize_t result = send_once(socket, area, piece, flags, to);
        if (result < 0)
            return sent ? (ssize_t)sent : result;
        sent += result;
        if (sent == size || (size_t)result < piece)
            return (ssize_t)sent;
    }
}

ssize_t socket_receive_bytes(const struct socket_file *socket, char *bytes, size_t size, int flags,
                             struct socket_received *details)
{
    bool wait_all = (flags & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL && socket->type == NET_STREAM;
    uint32_t socket_flags = wait_flags(socket, flags) | (flags & MSG_PEEK ? SOCKET_PEEK : 0) |
                            (wait_all ? SOCKET_WAIT_ALL : 0);
    size_t received = 0;

    if (flags & ~RECEIVE_FLAGS)
        return -EOPNOTSUPP;
    if (!bytes && size)
        return -EFAULT;
    for (;;) {
        ssize_t result =
            receive_once(socket, bytes + received, size - received, socket_flags, details);
        if (result < 0)
            return received ? (ssize_t)received : result;
        received += result;
        if (!wait_all || received == size || (size_t)result < IPC_PAYLOAD_BYTES)
            return (ssize_t)received;
        socket_flags |= SOCKET_CONTINUE;
    }
}

/* An event loop reads and writes with these, so the usual case is one call and no loop. */
ssize_t socket_file_write(struct file *file, const void *bytes, size_t size)
{
    const struct socket_file *socket = (struct socket_file *)file;

    if (!bytes || size > CALL_BYTES)
        return socket_send_bytes(socket, bytes, size, 0, (struct net_address){0});
    return send_once(socket, bytes, size, 0, (struct net_address){0});
}

ssize_t socket_file_write_parts(struct file *file, const struct iovec *parts, int count)
{
    return socket_send_parts((struct socket_file *)file, parts, (size_t)parts_size(parts, count), 0,
                             (struct net_address){0});
}

ssize_t socket_file_read(struct file *file, void *bytes, size_t size)
{
    const struct socket_file *socket = (struct socket_file *)file;
    struct socket_received details;

    if (!size || !bytes)
        return size ? -EFAULT : 0;
    return receive_once(socket, bytes, size, socket_wait_flags(socket), &details);
}
