/*
 * The BSD functions for Unix-domain sockets. Each of the public ones tries its descriptor as a
 * socket of the network first, and comes here otherwise. So these give EBADF and ENOTSOCK too, and
 * return as POSIX functions do.
 */
#pragma once

#include "pipe/local_bytes.h"

#define SOCKET_CREATION_FLAGS (SOCK_NONBLOCK | SOCK_CLOEXEC)

int local_socket(int type, int protocol);
int local_bind(int fd, const struct sockaddr *address, socklen_t length);
int local_listen(int fd, int backlog);
int local_accept(int fd, struct sockaddr *address, socklen_t *length, int flags);
int local_connect(int fd, const struct sockaddr *address, socklen_t length);
int local_shutdown(int fd, uint32_t directions);
int local_name(int fd, bool peer, struct sockaddr *address, socklen_t *length);
ssize_t local_sendmsg(int fd, const struct msghdr *message, int flags);
ssize_t local_recvmsg(int fd, struct msghdr *message, int flags);

/* The rest give negated errors. */

/* Gives 0 and a reference for local_put, which returns `result` as a POSIX function does. */
int local_get(int fd, struct pipe_file **socket);
long local_put(struct pipe_file *socket, long result);

/* Finds the node of an address that is a path. */
int local_address_find(const struct sockaddr *address, socklen_t length,
                       struct local_address *result);

/* Cuts the address to `*length` bytes, and sets that to its whole size. */
void local_name_export(const struct local_name *name, struct sockaddr *result, socklen_t *length);
