/* send, recv and their relatives. What is larger than one call carries goes in several. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "socket_file.h"

#define CALL_BYTES 64000 /* of a stream; a datagram always fits one call */

#define SEND_FLAGS (MSG_DONTWAIT | MSG_NOSIGNAL | MSG_MORE)
#define RECEIVE_FLAGS (MSG_DONTWAIT | MSG_NOSIGNAL | MSG_PEEK | MSG_WAITALL | MSG_TRUNC)

static inline uint32_t wait_flags(const struct socket_file *socket, int flags)
{
    return flags & MSG_DONTWAIT ? SOCKET_DONT_WAIT : socket_wait_flags(socket);
}

/* One call each. These are inlined, as most transfers need no more. */
IPC_INLINE ssize_t send_once(const struct socket_file *socket, const char *bytes, size_t size,
                             int flags, struct net_address to)
{
    struct net_request request = {socket->handle, wait_flags(socket, flags), to};
    struct ipc_payload payload = {.in = bytes, .in_length = size};

    long result = SOCKET_CALL(socket, send, &request, NULL, &payload);
    return result > (long)size ? -EPROTO : result;
}

IPC_INLINE ssize_t receive_once(const struct socket_file *socket, void *bytes, size_t size,
                                uint32_t socket_flags, struct socket_received *details)
{
    struct net_request request = {.handle = socket->handle, .argument = socket_flags};
    struct ipc_payload payload = {.out = bytes, .out_capacity = size};

    long result = SOCKET_CALL(socket, receive, &request, details, &payload);
    return result < 0 ? result : (ssize_t)payload.out_length;
}

static ssize_t send_bytes(const struct socket_file *socket, const char *bytes, size_t size,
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

/* Gives the bytes delivered. `details` is set with any result of 0 or more. */
static ssize_t receive_bytes(const struct socket_file *socket, char *bytes, size_t size, int flags,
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

ssize_t socket_file_write(struct file *file, const void *bytes, size_t size)
{
    return send_bytes((struct socket_file *)file, bytes, size, 0, (struct net_address){0});
}

ssize_t socket_file_read(struct file *file, void *bytes, size_t size)
{
    struct socket_received details;
    return size ? receive_bytes((struct socket_file *)file, bytes, size, 0, &details) : 0;
}

__attribute__((noinline)) ssize_t sendto(int fd, const void *bytes, size_t size, int flags,
                                         const struct sockaddr *address, socklen_t length)
{
    struct socket_file *socket;
    struct net_address to = {0};

    long result = socket_file_get(fd, &socket);
    if (result < 0)
        return posix_failure(result);
    if (address && socket->type == NET_DATAGRAM)
        result = socket_address_import(address, length, &to);
    if (!result)
        result = send_bytes(socket, bytes, size, flags, to);
    return socket_file_put(socket, result);
}

ssize_t send(int fd, const void *bytes, size_t size, int flags)
{
    struct socket_file *socket;

    if (flags & ~SEND_FLAGS || !bytes || size > CALL_BYTES)
        return sendto(fd, bytes, size, flags, NULL, 0);
    int error = socket_file_get(fd, &socket);
    if (error)
        return posix_failure(error);
    return socket_file_put(socket, send_once(socket, bytes, size, flags, (struct net_address){0}));
}

/* Gives the bytes delivered, and in `whole_size` how many there were. */
static inline ssize_t receive_from(int fd, void *bytes, size_t size, int flags,
                                   struct sockaddr *address, socklen_t *length, size_t *whole_size)
{
    struct socket_file *socket;
    struct socket_received details = {0};

    long result = socket_file_get(fd, &socket);
    if (result < 0)
        return posix_failure(result);
    result = address && !length ? -EFAULT : receive_bytes(socket, bytes, size, flags, &details);
    *whole_size = socket->type == NET_DATAGRAM ? details.whole_size : (size_t)result;
    if (result >= 0 && address) {
        if (details.from.present)
            socket_address_export(details.from, address, length);
        else
            *length = 0;
    }
    return socket_file_put(socket, result);
}

__attribute__((noinline)) ssize_t recvfrom(int fd, void *bytes, size_t size, int flags,
                                           struct sockaddr *address, socklen_t *length)
{
    size_t whole_size = 0;
    ssize_t result = receive_from(fd, bytes, size, flags, address, length, &whole_size);
    return result >= 0 && flags & MSG_TRUNC ? (ssize_t)whole_size : result;
}

ssize_t recv(int fd, void *bytes, size_t size, int flags)
{
    struct socket_file *socket;
    struct socket_received details;

    if (flags & ~MSG_DONTWAIT || !bytes)
        return recvfrom(fd, bytes, size, flags, NULL, NULL);
    int error = socket_file_get(fd, &socket);
    if (error)
        return posix_failure(error);
    return socket_file_put(socket,
                           receive_once(socket, bytes, size, wait_flags(socket, flags), &details));
}

/* A buffer as large as all the message's parts together, for free(); or NULL, with errno set. */
static char *buffer_for(const struct msghdr *message, size_t *size)
{
    *size = 0;
    if (message->msg_iovlen > UIO_MAXIOV) {
        errno = EMSGSIZE;
        return NULL;
    }
    for (size_t i = 0; i < message->msg_iovlen; i++) {
        if (message->msg_iov[i].iov_len > LONG_MAX - *size) {
            errno = EINVAL;
            return NULL;
        }
        *size += message->msg_iov[i].iov_len;
    }
    return malloc(*size + 1);
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    size_t size;

    if (!message)
        return posix_failure(-EFAULT);
    if (message->msg_controllen)
        return posix_failure(-EOPNOTSUPP);
    char *buffer = buffer_for(message, &size);
    if (!buffer)
        return -1;
    for (size_t i = 0, offset = 0; i < message->msg_iovlen; i++) {
        memcpy(buffer + offset, message->msg_iov[i].iov_base, message->msg_iov[i].iov_len);
        offset += message->msg_iov[i].iov_len;
    }
    ssize_t result = sendto(fd, buffer, size, flags, message->msg_name, message->msg_namelen);
    free(buffer);
    return result;
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    size_t size;
    size_t whole_size = 0;

    if (!message)
        return posix_failure(-EFAULT);
    char *buffer = buffer_for(message, &size);
    if (!buffer)
        return -1;
    ssize_t result = receive_from(fd, buffer, size, flags, message->msg_name, &message->msg_namelen,
                                  &whole_size);
    if (result >= 0) {
        for (size_t i = 0, offset = 0; offset < (size_t)result; i++) {
            size_t length = MIN(message->msg_iov[i].iov_len, result - offset);
            memcpy(message->msg_iov[i].iov_base, buffer + offset, length);
            offset += length;
        }
        message->msg_controllen = 0;
        message->msg_flags = whole_size > (size_t)result ? MSG_TRUNC : 0;
    }
    free(buffer);
    return result >= 0 && flags & MSG_TRUNC ? (ssize_t)whole_size : result;
}
