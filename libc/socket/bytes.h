/* The bytes of a TCP or UDP socket. What is larger than one call carries goes in several. */
#pragma once

#include "socket/socket_file.h"

#define CALL_BYTES 64000 /* of a stream; a datagram always fits one call */

#define SEND_FLAGS (MSG_DONTWAIT | MSG_NOSIGNAL | MSG_MORE)
#define RECEIVE_FLAGS (MSG_DONTWAIT | MSG_NOSIGNAL | MSG_PEEK | MSG_WAITALL | MSG_TRUNC)

static inline uint32_t wait_flags(const struct socket_file *socket, int flags)
{
    return flags & MSG_DONTWAIT ? SOCKET_DONT_WAIT : socket_wait_flags(socket);
}

/* For a result that is an error, or more than was sent. */
ssize_t send_failed(long result, int flags) __attribute__((cold));

/* One call each. These are inlined, as most transfers need no more. */
IPC_INLINE ssize_t send_once(const struct socket_file *socket, const char *bytes, size_t size,
                             int flags, struct net_address to)
{
    struct net_request request = {socket->handle, wait_flags(socket, flags), to};
    struct ipc_payload payload = {.in = bytes, .in_length = size};

    long result = SOCKET_CALL(socket, send, &request, NULL, &payload);
    return (size_t)result > size ? send_failed(result, flags) : result;
}

IPC_INLINE ssize_t receive_once(const struct socket_file *socket, void *bytes, size_t size,
                                uint32_t socket_flags, struct socket_received *details)
{
    struct net_request request = {.handle = socket->handle, .argument = socket_flags};
    struct ipc_payload payload = {.out = bytes, .out_capacity = size};

    long result = SOCKET_CALL(socket, receive, &request, details, &payload);
    return result < 0 ? result : (ssize_t)payload.out_length;
}

ssize_t socket_send_bytes(const struct socket_file *socket, const char *bytes, size_t size,
                          int flags, struct net_address to);

/* `size` is that of all the parts together. */
ssize_t socket_send_parts(const struct socket_file *socket, const struct iovec *parts, size_t size,
                          int flags, struct net_address to);

/* Gives the bytes delivered. `details` is set with any result of 0 or more. */
ssize_t socket_receive_bytes(const struct socket_file *socket, char *bytes, size_t size, int flags,
                             struct socket_received *details);

ssize_t socket_file_read(struct file *file, void *bytes, size_t size);
ssize_t socket_file_write(struct file *file, const void *bytes, size_t size);
ssize_t socket_file_write_parts(struct file *file, const struct iovec *parts, int count);
