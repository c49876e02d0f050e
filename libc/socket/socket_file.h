/* A socket as a kind of descriptor: a handle in the socket server. Errors here are negated. */
#pragma once

#include <fcntl.h>
#include <netinet/in.h>
#include <stdlib.h>

#include <chcore/fd.h>
#include <chcore/proto/socket.h>

#include "fd/boards.h"
#include "fd/table.h"

#define NO_SOCKET_HANDLE UINT32_MAX

struct socket_file {
    struct file file;
    struct link *link; /* to the server that knows the handle; NULL if none does */
    uint32_t handle;
    enum net_type type;
    uint64_t secret; /* 0 until the socket is first exported */
};

_Static_assert(offsetof(struct socket_file, handle) == offsetof(struct posted_file, handle),
               "it begins as a struct posted_file");

extern const struct file_ops socket_file_ops;
extern struct board_client socket_server;

/* The last one closed, for the next to be made: a server opens and closes them in turn. */
extern struct socket_file *socket_file_spare;

/* Gives a socket that has no handle yet, or NULL. */
static inline struct socket_file *socket_file_new(enum net_type type, int flags)
{
    struct socket_file *socket = __atomic_exchange_n(&socket_file_spare, NULL, __ATOMIC_ACQ_REL);

    if (!socket)
        socket = malloc(sizeof(*socket));
    if (socket)
        *socket = (struct socket_file){
            .file = {&socket_file_ops, 1, flags, NULL}, .handle = NO_SOCKET_HANDLE, .type = type};
    return socket;
}

int socket_import(const struct fd_description *description, struct file **file);

/* To an application, a network server that has died or is missing is a network that is down. */
static inline long socket_result(long result)
{
    return result == -EOWNERDEAD ? -ENETDOWN : result;
}

#define SOCKET_CALL(socket, name, request, reply, payload)                                     \
    ({                                                                                         \
        const struct link *link_ = (socket)->link;                                             \
        link_ ? socket_result(socket_call_##name(&link_->connection, request, reply, payload)) \
              : -ENETDOWN;                                                                     \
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

long socket_file_option(const struct socket_file *socket, enum net_option option, int64_t *value);
