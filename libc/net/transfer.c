/* send, recv and their relatives. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "net/address.h"
#include "socket/bytes.h"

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
    result =
        address && !length ? -EFAULT : socket_receive_bytes(socket, bytes, size, flags, &details);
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
