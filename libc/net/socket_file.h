/* A socket as a kind of descriptor: a handle in the socket server. Errors here are negated. */
#pragma once

#include <fcntl.h>
#include <netinet/in.h>

#include <chcore/fd.h>
#include <chcore/proto/socket.h>
#include <chcore/service.h>

#include "fd/table.h"

#define NO_SOCKET_HANDLE UINT32_MAX

struct socket_file {
    struct file file;
    struct link *link; /* to the server that knows the handle; NULL until there is one */
    uint32_t handle;
    enum net_type type;
};

extern const struct file_ops socket_file_ops;

/* To an application, a network server that has died or is missing is a network that is down. */
static inline long socket_result(long result)
{
    return result == -EOWNERDEAD ? -ENETDOWN : result;
}

#define SOCKET_CALL(socket, name, request, reply, payload)                                     \
    ({                                                                                         \
        const struct link *link_ = (socket)->link;                                             \
        link_ ? socket_result(socket_call_##name(&link_->connection, request, reply, payload)) \
              : -EBADF;                                                                        \
    })

/* Gives 0 and a reference for socket_file_put, or EBADF or ENOTSOCK. */
static inline int socket_file_get(int fd, struct socket_file **socket)
{
    struct file *file = fd_get_inline(fd);

    if (!file)
        return -EBADF;
    if (file->ops != &socket_file_ops) {
        file_put(file);
        return -ENOTSOCK;
    }
    *socket = (struct socket_file *)file;
    return 0;
}

/* Drops the reference, and gives `result` as a POSIX function does. */
static inline long socket_file_put(struct socket_file *socket, long result)
{
    file_put(&socket->file);
    return posix_result(result);
}

static inline uint32_t socket_wait_flags(const struct socket_file *socket)
{
    return socket->file.flags & O_NONBLOCK ? SOCKET_DONT_WAIT : 0;
}

/* address.c. The second cuts the address to `*length` bytes, and sets that to its whole size. */
int socket_address_import(const struct sockaddr *address, socklen_t length,
                          struct net_address *result);
void socket_address_export(struct net_address address, struct sockaddr *result, socklen_t *length);

/* transfer.c */
ssize_t socket_file_read(struct file *file, void *bytes, size_t size);
ssize_t socket_file_write(struct file *file, const void *bytes, size_t size);

/* option.c */
long socket_file_option(const struct socket_file *socket, enum net_option option, int64_t *value);
