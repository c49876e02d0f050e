/* send, recv and their relatives. */
#include <stdlib.h>

#include "fd/parts.h"
#include "net/address.h"
#include "net/local.h"
#include "socket/bytes.h"

__attribute__((noinline)) static ssize_t send_locally(int fd, const void *bytes, size_t size,
                                                      int flags, const struct sockaddr *address,
                                                      socklen_t length)
{
    struct iovec part = {(void *)bytes, size};
    struct msghdr message = {(void *)address, length, &part, 1, NULL, 0, 0};

    return local_sendmsg(fd, &message, flags);
}

__attribute__((noinline)) static ssize_t receive_locally(int fd, void *bytes, size_t size,
                                                         int flags, struct sockaddr *address,
                                                         socklen_t *length)
{
    struct iovec part = {bytes, size};
    struct msghdr message = {address, address && length ? *length : 0, &part, 1, NULL, 0, 0};
    ssize_t result = local_recvmsg(fd, &message, flags);

    if (result >= 0 && address && length)
        *length = message.msg_namelen;
    return result;
}

__attribute__((noinline)) ssize_t sendto(int fd, const void *bytes, size_t size, int flags,
                                         const struct sockaddr *address, socklen_t length)
{
    struct socket_file *socket;
    struct net_address to = {0};

    long result = socket_file_get(fd, &socket);
    if (result < 0)
        return send_locally(fd, bytes, size, flags, address, length);
    if (address && socket->type == NET_DATAGRAM)
        result = socket_address_import(address, length, &to);
    if (!result)
        result = socket_send_bytes(socket, bytes, size, flags, to);
    return socket_file_put(socket, result);
}

ssize_t send(int fd, const void *bytes, size_t size, int flags)
{
    struct socket_file *socket;

    if (flags & ~SEND_FLAGS || !bytes || size > CALL_BYTES)
        return sendto(fd, bytes, size, flags, NULL, 0);
    int error = socket_file_get(fd, &socket);
    if (error)
        return send_locally(fd, bytes, size, flags, NULL, 0);
    return socket_file_put(socket, send_once(socket, bytes, size, flags, (struct net_address){0}));
}

/* Gives the bytes delivered, and in `whole_size` how many there were. */
static inline ssize_t receive_from(const struct socket_file *socket, void *bytes, size_t size,
                                   int flags, struct sockaddr *address, socklen_t *length,
                                   size_t *whole_size)
{
    struct socket_received details = {0};
    ssize_t result =
        address && !length ? -EFAULT : socket_receive_bytes(socket, bytes, size, flags, &details);

    *whole_size = socket->type == NET_DATAGRAM ? details.whole_size : (size_t)result;
    if (result >= 0 && address) {
        if (details.from.present)
            socket_address_export(details.from, address, length);
        else
            *length = 0;
    }
    return result;
}

__attribute__((noinline)) ssize_t recvfrom(int fd, void *bytes, size_t size, int flags,
                                           struct sockaddr *address, socklen_t *length)
{
    struct socket_file *socket;
    size_t whole_size = 0;

    if (socket_file_get(fd, &socket) < 0)
        return receive_locally(fd, bytes, size, flags, address, length);
    ssize_t result = receive_from(socket, bytes, size, flags, address, length, &whole_size);
    return socket_file_put(socket, result >= 0 && flags & MSG_TRUNC ? (ssize_t)whole_size : result);
}

ssize_t recv(int fd, void *bytes, size_t size, int flags)
{
    struct socket_file *socket;
    struct socket_received details;

    if (flags & ~MSG_DONTWAIT || !bytes)
        return recvfrom(fd, bytes, size, flags, NULL, NULL);
    int error = socket_file_get(fd, &socket);
    if (error)
        return receive_locally(fd, bytes, size, flags, NULL, NULL);
    return socket_file_put(socket,
                           receive_once(socket, bytes, size, wait_flags(socket, flags), &details));
}

static ssize_t size_of(const struct msghdr *message)
{
    return message->msg_iovlen > UIO_MAXIOV
               ? -EMSGSIZE
               : parts_size(message->msg_iov, (long)message->msg_iovlen);
}

static inline ssize_t send_message(const struct socket_file *socket, const struct msghdr *message,
                                   int flags)
{
    ssize_t size = size_of(message);
    struct net_address to = {0};

    if (message->msg_controllen || flags & ~SEND_FLAGS)
        return -EOPNOTSUPP;
    if (size < 0)
        return size;
    if (message->msg_name && socket->type == NET_DATAGRAM) {
        int error = socket_address_import(message->msg_name, message->msg_namelen, &to);
        if (error)
            return error;
    }
    return socket_send_parts(socket, message->msg_iov, (size_t)size, flags, to);
}

ssize_t sendmsg(int fd, const struct msghdr *message, int flags)
{
    struct socket_file *socket;

    if (!message)
        return posix_failure(-EFAULT);
    if (socket_file_get(fd, &socket) < 0)
        return local_sendmsg(fd, message, flags);
    return socket_file_put(socket, send_message(socket, message, flags));
}

static ssize_t receive_message(const struct socket_file *socket, struct msghdr *message, int flags)
{
    ssize_t size = size_of(message);
    char *buffer = size < 0 ? NULL : malloc((size_t)size + 1);
    size_t whole_size = 0;

    if (!buffer)
        return size < 0 ? size : -ENOMEM;
    ssize_t result = receive_from(socket, buffer, (size_t)size, flags & ~MSG_CMSG_CLOEXEC,
                                  message->msg_name, &message->msg_namelen, &whole_size);
    if (result >= 0) {
        parts_scatter(message->msg_iov, 0, buffer, (size_t)result);
        message->msg_controllen = 0;
        message->msg_flags = whole_size > (size_t)result ? MSG_TRUNC : 0;
    }
    free(buffer);
    return result >= 0 && flags & MSG_TRUNC ? (ssize_t)whole_size : result;
}

ssize_t recvmsg(int fd, struct msghdr *message, int flags)
{
    struct socket_file *socket;

    if (!message)
        return posix_failure(-EFAULT);
    if (socket_file_get(fd, &socket) < 0)
        return local_recvmsg(fd, message, flags);
    return socket_file_put(socket, receive_message(socket, message, flags));
}
