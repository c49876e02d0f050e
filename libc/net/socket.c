/* The BSD functions that make, name, connect and shut down sockets. */
#include <stdlib.h>
#include <unistd.h>

#include "net/address.h"
#include "net/async.h"
#include "net/local.h"
#include "socket/socket_file.h"

_Static_assert(SOCK_NONBLOCK == O_NONBLOCK, "programs use either");
_Static_assert(SOMAXCONN == NET_BACKLOG_MAX, "the public name of the same limit");

/*
 * Gives a descriptor with no handle yet, and a reference for finish_socket. The descriptor comes
 * first so that a process that has none to spare leaves an incoming connection in its queue.
 */
static int reserve_socket(enum net_type type, int flags, struct socket_file **result)
{
    struct socket_file *socket = socket_file_new(type, O_RDWR | (flags & SOCK_NONBLOCK));
    if (!socket)
        return -ENOMEM;
    socket->file.references++;

    int fd = fd_install(&socket->file, flags & SOCK_CLOEXEC);
    if (fd < 0)
        file_put(&socket->file);
    *result = socket;
    return fd;
}

static long finish_socket(int fd, struct socket_file *socket, long handle)
{
    if (handle < 0)
        close(fd);
    else
        socket->handle = (uint32_t)handle;
    file_put(&socket->file);
    return handle < 0 ? handle : fd;
}

static int choose_type(int domain, int type, int protocol)
{
    if (domain != AF_INET)
        return -EAFNOSUPPORT;
    if (type == SOCK_STREAM)
        return !protocol || protocol == IPPROTO_TCP ? NET_STREAM : -EPROTONOSUPPORT;
    if (type == SOCK_DGRAM)
        return !protocol || protocol == IPPROTO_UDP ? NET_DATAGRAM : -EPROTONOSUPPORT;
    return type == SOCK_RAW ? -EPROTONOSUPPORT : -EINVAL;
}

static long open_handle(struct socket_file *socket)
{
    struct net_request request = {.argument = socket->type};

    long result = LINK_CALL(&socket_server.service, &socket->link,
                            socket_call_open(connection, &request, NULL, NULL));
    return result == -ENOENT || result == -ETIMEDOUT ? -ENETDOWN : socket_result(result);
}

int socket(int domain, int type, int protocol)
{
    struct socket_file *socket;

    async_offer();
    if (domain == AF_UNIX)
        return local_socket(type, protocol);
    int net_type = choose_type(domain, type & ~SOCKET_CREATION_FLAGS, protocol);
    int fd = net_type < 0 ? net_type : reserve_socket(net_type, type, &socket);
    if (fd < 0)
        return (int)posix_failure(fd);
    return (int)posix_result(finish_socket(fd, socket, open_handle(socket)));
}

int bind(int fd, const struct sockaddr *address, socklen_t length)
{
    struct socket_file *socket;

    long result = socket_file_get(fd, &socket);
    if (result < 0)
        return local_bind(fd, address, length);
    struct net_request request = {.handle = socket->handle};
    result = socket_address_import(address, length, &request.address);
    if (!result)
        result = SOCKET_CALL(socket, bind, &request, NULL, NULL);
    return (int)socket_file_put(socket, result);
}

int listen(int fd, int backlog)
{
    struct socket_file *socket;

    int error = socket_file_get(fd, &socket);
    if (error)
        return local_listen(fd, backlog);
    struct net_request request = {.handle = socket->handle, .argument = (uint32_t)backlog};
    return (int)socket_file_put(socket, SOCKET_CALL(socket, listen, &request, NULL, NULL));
}

static long accept_from(const struct socket_file *listener, struct sockaddr *address,
                        socklen_t *length, int flags)
{
    struct net_request request = {.handle = listener->handle,
                                  .argument = socket_wait_flags(listener)};
    struct socket_file *socket;
    struct net_address peer;

    if (flags & ~SOCKET_CREATION_FLAGS)
        return -EINVAL;
    if (address && !length)
        return -EFAULT;
    /* Servers accept until there is nobody left, which their board can tell without a call. */
    if (request.argument & SOCKET_DONT_WAIT &&
        (board_posted(&listener->file) & (NET_LISTENING | BOARD_EVENTS)) == NET_LISTENING)
        return -EAGAIN;
    int fd = reserve_socket(NET_STREAM, flags, &socket);
    if (fd < 0)
        return fd;
    long handle = SOCKET_CALL(listener, accept, &request, &peer, NULL);
    if (handle >= 0)
        socket->link = link_hold(listener->link);
    if (handle >= 0 && address)
        socket_address_export(peer, address, length);
    return finish_socket(fd, socket, handle);
}

int accept4(int fd, struct sockaddr *address, socklen_t *length, int flags)
{
    struct socket_file *listener;

    int error = socket_file_get(fd, &listener);
    if (error)
        return local_accept(fd, address, length, flags);
    return (int)socket_file_put(listener, accept_from(listener, address, length, flags));
}

int accept(int fd, struct sockaddr *address, socklen_t *length)
{
    return accept4(fd, address, length, 0);
}

int connect(int fd, const struct sockaddr *address, socklen_t length)
{
    struct socket_file *socket;

    long result = socket_file_get(fd, &socket);
    if (result < 0)
        return local_connect(fd, address, length);
    struct net_request request = {.handle = socket->handle, .argument = socket_wait_flags(socket)};
    bool disconnect = address && length >= sizeof(sa_family_t) && address->sa_family == AF_UNSPEC;
    if (!disconnect)
        result = socket_address_import(address, length, &request.address);
    if (!result)
        result = SOCKET_CALL(socket, connect, &request, NULL, NULL);
    return (int)socket_file_put(socket, result);
}

int shutdown(int fd, int how)
{
    static const uint32_t directions[] = {
        [SHUT_RD] = NET_SHUT_READ,
        [SHUT_WR] = NET_SHUT_WRITE,
        [SHUT_RDWR] = NET_SHUT_READ | NET_SHUT_WRITE,
    };
    uint32_t chosen = how < SHUT_RD || how > SHUT_RDWR ? 0 : directions[how];
    struct socket_file *socket;

    int error = socket_file_get(fd, &socket);
    if (error)
        return local_shutdown(fd, chosen);
    if (!chosen)
        return (int)socket_file_put(socket, -EINVAL);
    struct net_request request = {.handle = socket->handle, .argument = chosen};
    return (int)socket_file_put(socket, SOCKET_CALL(socket, shutdown, &request, NULL, NULL));
}

static int get_name(int fd, bool peer, struct sockaddr *address, socklen_t *length)
{
    struct socket_file *socket;
    struct net_address name;

    long result = socket_file_get(fd, &socket);
    if (result < 0)
        return local_name(fd, peer, address, length);
    struct net_request request = {.handle = socket->handle, .argument = peer};
    result = address && length ? SOCKET_CALL(socket, name, &request, &name, NULL) : -EFAULT;
    if (result >= 0)
        socket_address_export(name, address, length);
    return (int)socket_file_put(socket, result);
}

int getsockname(int fd, struct sockaddr *address, socklen_t *length)
{
    return get_name(fd, false, address, length);
}

int getpeername(int fd, struct sockaddr *address, socklen_t *length)
{
    return get_name(fd, true, address, length);
}
