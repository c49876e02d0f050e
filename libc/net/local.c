/* Making, naming and connecting Unix-domain sockets. */
#include "net/local.h"

#include <string.h>
#include <sys/param.h>
#include <sys/un.h>
#include <unistd.h>

#include "net/async.h"

#define PATH_OFFSET offsetof(struct sockaddr_un, sun_path)

_Static_assert(sizeof(struct sockaddr_un) - PATH_OFFSET == LOCAL_NAME_BYTES,
               "a name is a sun_path");

int local_get(int fd, struct pipe_file **socket)
{
    struct file *file = fd_get(fd);

    if (!file)
        return -EBADF;
    if (file->ops != &local_socket_ops) {
        file_put(file);
        return -ENOTSOCK;
    }
    *socket = (struct pipe_file *)file;
    return 0;
}

long local_put(struct pipe_file *socket, long result)
{
    file_put(&socket->file);
    return posix_result(result);
}

static int choose_type(int type, int protocol)
{
    if (protocol && protocol != PF_UNIX)
        return -EPROTONOSUPPORT;
    switch (type & ~SOCKET_CREATION_FLAGS) {
    case SOCK_STREAM:
        return LOCAL_STREAM;
    case SOCK_DGRAM:
        return LOCAL_DATAGRAM;
    case SOCK_SEQPACKET:
        return LOCAL_PACKETS;
    default:
        return -EPROTOTYPE;
    }
}

int local_socket(int type, int protocol)
{
    int local_type = choose_type(type, protocol);
    struct pipe_request request = {.argument = (uint32_t)local_type};
    struct pipe_ticket ticket = {0};
    struct link *link = NULL;
    long result = local_type < 0 ? local_type : PIPE_OPEN(&link, socket, &request, &ticket);

    if (result == 0)
        result = pipe_file_install(link, &ticket, FD_KIND_LOCAL_SOCKET, local_type,
                                   O_RDWR | (type & SOCKET_CREATION_FLAGS));
    return (int)posix_result(result);
}

int socketpair(int domain, int type, int protocol, int fds[2])
{
    int local_type = choose_type(type, protocol);
    struct pipe_request request = {.argument = (uint32_t)local_type};
    struct pipe_pair pair = {0};
    struct link *link = NULL;

    async_offer();
    if (domain != AF_UNIX)
        return (int)posix_failure(domain == AF_INET ? -EOPNOTSUPP : -EAFNOSUPPORT);
    long result = local_type < 0 ? local_type : PIPE_OPEN(&link, pair, &request, &pair);
    if (result == 0)
        result = pipe_files_install(link, &pair, FD_KIND_LOCAL_SOCKET, local_type,
                                    type & SOCKET_CREATION_FLAGS, fds);
    return (int)posix_result(result);
}

/* `path` gets the name with a NUL, and is empty unless the name is a path. */
static int import_name(const struct sockaddr *address, socklen_t length,
                       struct local_address *result, char path[LOCAL_NAME_BYTES + 1])
{
    struct local_name *name = &result->name;

    if (length < PATH_OFFSET || length > sizeof(struct sockaddr_un))
        return -EINVAL;
    if (!address)
        return -EFAULT;
    if (address->sa_family != AF_UNIX)
        return -EINVAL;
    *result = (struct local_address){.name.length = length - PATH_OFFSET};
    memcpy(path, (const char *)address + PATH_OFFSET, name->length);
    path[name->length] = '\0';
    if (*path)
        name->length = MIN(strlen(path) + 1, LOCAL_NAME_BYTES);
    memcpy(name->bytes, path, name->length);
    return 0;
}

static int find_node(const char *path, struct local_address *address)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return -errno;
    address->device = status.st_dev;
    address->inode = status.st_ino;
    return S_ISSOCK(status.st_mode) ? 0 : -ECONNREFUSED;
}

int local_address_find(const struct sockaddr *address, socklen_t length,
                       struct local_address *result)
{
    char path[LOCAL_NAME_BYTES + 1];
    int error = import_name(address, length, result, path);

    if (error || !result->name.length)
        return error ? error : -EINVAL;
    return *path ? find_node(path, result) : 0;
}

void local_name_export(const struct local_name *name, struct sockaddr *result, socklen_t *length)
{
    struct sockaddr_un whole = {.sun_family = AF_UNIX};
    size_t bytes = MIN(name->length, LOCAL_NAME_BYTES);

    memcpy(whole.sun_path, name->bytes, bytes);
    memcpy(result, &whole, MIN(*length, PATH_OFFSET + bytes));
    *length = (socklen_t)(PATH_OFFSET + bytes);
}

static long bind_socket(const struct pipe_file *socket, const struct sockaddr *address,
                        socklen_t length)
{
    struct local_request request = {.handle = socket->handle};
    char path[LOCAL_NAME_BYTES + 1];
    long result = import_name(address, length, &request.address, path);

    if (result < 0)
        return result;
    if (*path && mknod(path, S_IFSOCK | S_IRWXU | S_IRWXG | S_IRWXO, 0) < 0)
        return errno == EEXIST ? -EADDRINUSE : -errno;
    if (*path)
        result = find_node(path, &request.address);
    if (result == 0)
        result = PIPE_CALL(socket, bind, &request, NULL, NULL);
    if (result < 0 && *path)
        unlink(path);
    return result;
}

int local_bind(int fd, const struct sockaddr *address, socklen_t length)
{
    struct pipe_file *socket;

    int error = local_get(fd, &socket);
    if (error)
        return (int)posix_failure(error);
    return (int)local_put(socket, bind_socket(socket, address, length));
}

int local_listen(int fd, int backlog)
{
    struct pipe_file *socket;

    int error = local_get(fd, &socket);
    if (error)
        return (int)posix_failure(error);
    struct pipe_request request = {socket->handle, (uint32_t)backlog};
    return (int)local_put(socket, PIPE_CALL(socket, listen, &request, NULL, NULL));
}

/* The descriptor comes first, so that a process with none to spare leaves the connection queued. */
static long accept_from(const struct pipe_file *listener, struct sockaddr *address,
                        socklen_t *length, int flags)
{
    struct pipe_request request = {listener->handle, pipe_wait_flags(listener)};
    struct local_accepted accepted = {0};

    if (flags & ~SOCKET_CREATION_FLAGS)
        return -EINVAL;
    if (address && !length)
        return -EFAULT;

    struct pipe_file *socket = pipe_file_new(FD_KIND_LOCAL_SOCKET, listener->type, O_RDWR | flags);
    if (!socket)
        return -ENOMEM;
    socket->file.references++;
    int fd = fd_install(&socket->file, flags & SOCK_CLOEXEC);
    long result = fd < 0 ? fd : PIPE_CALL(listener, accept, &request, &accepted, NULL);
    if (result >= 0)
        pipe_file_attach(socket, link_hold(listener->link), &accepted.ticket);
    else if (fd >= 0)
        close(fd);
    if (result >= 0 && address)
        local_name_export(&accepted.peer, address, length);
    file_put(&socket->file);
    return result < 0 ? result : fd;
}

int local_accept(int fd, struct sockaddr *address, socklen_t *length, int flags)
{
    struct pipe_file *listener;

    int error = local_get(fd, &listener);
    if (error)
        return (int)posix_failure(error);
    return (int)local_put(listener, accept_from(listener, address, length, flags));
}

int local_connect(int fd, const struct sockaddr *address, socklen_t length)
{
    struct pipe_file *socket;

    long result = local_get(fd, &socket);
    if (result < 0)
        return (int)posix_failure(result);
    struct local_request request = {.handle = socket->handle,
                                    .flags = (uint16_t)pipe_wait_flags(socket)};
    bool disconnect = address && length >= sizeof(sa_family_t) && address->sa_family == AF_UNSPEC;
    if (!disconnect)
        result = local_address_find(address, length, &request.address);
    if (!result)
        result = PIPE_CALL(socket, connect, &request, NULL, NULL);
    return (int)local_put(socket, result);
}

int local_shutdown(int fd, uint32_t directions)
{
    struct pipe_file *socket;

    int error = local_get(fd, &socket);
    if (error)
        return (int)posix_failure(error);
    struct pipe_request request = {socket->handle, directions};
    return (int)local_put(socket, PIPE_CALL(socket, shutdown, &request, NULL, NULL));
}

int local_name(int fd, bool peer, struct sockaddr *address, socklen_t *length)
{
    struct pipe_file *socket;
    struct local_name name = {0};

    long result = local_get(fd, &socket);
    if (result < 0)
        return (int)posix_failure(result);
    struct pipe_request request = {socket->handle, peer};
    result = address && length ? PIPE_CALL(socket, name, &request, &name, NULL) : -EFAULT;
    if (result >= 0)
        local_name_export(&name, address, length);
    return (int)local_put(socket, result);
}
