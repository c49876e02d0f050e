#include "socket/socket_file.h"

#include <sys/ioctl.h>

#include "fd/waiting.h"
#include "socket/bytes.h"

static long offer_board(const ipc_struct_t *connection, const struct board_offer *offer)
{
    return socket_call_board(connection, offer, NULL, NULL);
}

struct board_client socket_server = {
    .service = SERVICE(SOCKET_SERVICE, 0),
    .offer = offer_board,
    .bit = BOARD_OF_SOCKET,
    .dead_events = POLLIN | POLLOUT | POLLERR | POLLHUP,
};

struct socket_file *socket_file_spare;

/* A socket whose server has died is closed already, so this cannot fail. */
static int close_socket(struct file *file)
{
    struct socket_file *socket = (struct socket_file *)file;
    struct net_request request = {.handle = socket->handle};

    if (request.handle != NO_SOCKET_HANDLE)
        (void)SOCKET_CALL(socket, close, &request, NULL, NULL);
    link_release(socket->link);

    struct socket_file *old = __atomic_exchange_n(&socket_file_spare, socket, __ATOMIC_ACQ_REL);
    if (old)
        free(old);
    return 0;
}

static int describe_socket(struct file *file, struct stat *status)
{
    status->st_dev = (dev_t)-3; /* no file system's, and not that of pipes or devices */
    status->st_ino = (ino_t)((struct socket_file *)file)->handle + 1;
    status->st_mode = S_IFSOCK | S_IRWXU | S_IRWXG | S_IRWXO;
    status->st_nlink = 1;
    status->st_blksize = PAGE_BYTES;
    return 0;
}

long socket_file_option(const struct socket_file *socket, enum net_option option, int64_t *value)
{
    struct net_setting request = {.handle = socket->handle, .option = option};
    struct socket_value reply = {0};

    long result = SOCKET_CALL(socket, get_option, &request, &reply, NULL);
    /* poll reports POLLERR when a server has died, and this is how programs ask why. */
    if (result == -ENETDOWN && option == NET_PENDING_ERROR) {
        *value = ENETDOWN;
        return 0;
    }
    *value = reply.value;
    return result;
}

static int control_socket(struct file *file, unsigned long request, void *argument)
{
    int64_t bytes;

    if (request != FIONREAD && request != TIOCOUTQ)
        return -ENOTTY;
    if (!argument)
        return -EFAULT;
    long result =
        socket_file_option((struct socket_file *)file,
                           request == FIONREAD ? NET_READABLE_BYTES : NET_OWED_BYTES, &bytes);
    if (result < 0)
        return (int)result;
    *(int *)argument = (int)bytes;
    return 0;
}

/* Sockets may be from several lives of the server, and at most the last is still alive. */
static inline const ipc_struct_t *server_of(const struct poll_entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct link *link = ((struct socket_file *)entries[i].file)->link;
        if (link && !__atomic_load_n(&link->is_replaced, __ATOMIC_RELAXED))
            return &link->connection;
    }
    return NULL;
}

_Static_assert(offsetof(struct link, connection) == 0, "a connection stands for its link");

/* Writes the entries straight into this thread's buffer on the connection. */
static inline struct ipc_payload pack_entries(const ipc_struct_t *server,
                                              const struct poll_entry *entries, size_t count)
{
    struct socket_poll_entry *shared = ipc_payload_area(server);
    size_t size = count * sizeof(*shared);

    for (size_t i = 0; i < count; i++) {
        const struct socket_file *socket = (struct socket_file *)entries[i].file;
        bool is_current = socket->link == (const struct link *)server;
        shared[i].handle = is_current ? socket->handle : NO_SOCKET_HANDLE;
        shared[i].events = (uint16_t)entries[i].events;
    }
    return (struct ipc_payload){
        .in = shared, .in_length = size, .out = shared, .out_capacity = size};
}

static int fail_entries(struct poll_entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        entries[i].revents = (short)socket_server.dead_events;
    return (int)count;
}

static inline int unpack_entries(const volatile struct socket_poll_entry *shared, long result,
                                 struct poll_entry *entries, size_t count)
{
    int ready = 0;

    if (result == -EOWNERDEAD)
        return fail_entries(entries, count);
    if (result <= 0)
        return (int)result;
    for (size_t i = 0; i < count; i++) {
        uint16_t revents = shared[i].revents;
        /* The descriptor is open, so a handle that the server does not know is an earlier one's. */
        entries[i].revents = (short)(revents & POLLNVAL ? POLLERR | POLLHUP : revents);
        ready += revents != 0;
    }
    return ready;
}

static int poll_sockets(struct poll_entry *entries, size_t count, deadline_t deadline)
{
    const ipc_struct_t *server = server_of(entries, count);
    struct socket_poll request = {deadline};

    if (!server)
        return fail_entries(entries, count);
    if (count > SOCKET_POLL_MAX)
        return -EINVAL;
    struct ipc_payload payload = pack_entries(server, entries, count);
    return unpack_entries(payload.out, socket_call_poll(server, &request, NULL, &payload), entries,
                          count);
}

static long call_waiting(const struct file *file, enum net_waiting waiting)
{
    const struct socket_file *socket = (const struct socket_file *)file;
    struct net_request request = {.handle = socket->handle, .argument = waiting};

    return SOCKET_CALL(socket, waiting, &request, NULL, NULL);
}

static int change_socket_flags(struct file *file, int mask, int flags)
{
    return ((struct socket_file *)file)->secret
               ? waiting_change_flags(file, mask, flags, call_waiting)
               : file_change_flags(file, mask, flags);
}

/* A socket whose server has died is described with no secret. */
static int export_socket(struct file *file, struct fd_description *description)
{
    struct socket_file *socket = (struct socket_file *)file;
    struct net_request request = {.handle = socket->handle};
    struct socket_ticket ticket = {0};

    if (!socket->secret && SOCKET_CALL(socket, share, &request, &ticket, NULL) == 0) {
        socket->secret = ticket.secret;
        waiting_hand_over(file, call_waiting);
    }
    description->kind = FD_KIND_SOCKET;
    description->words[0] = socket->handle;
    description->words[1] = socket->secret;
    description->words[2] = socket->type;
    return 0;
}

const struct file_ops socket_file_ops = {
    .read = socket_file_read,
    .write = socket_file_write,
    .close = close_socket,
    .fstat = describe_socket,
    .ioctl = control_socket,
    .poll = poll_sockets,
    .board = &socket_server,
    .export = export_socket,
    .write_parts = socket_file_write_parts,
    .change_flags = change_socket_flags,
};

int socket_import(const struct fd_description *description, struct file **file)
{
    struct socket_ticket ticket = {description->words[0], description->words[1]};
    struct socket_file *socket =
        socket_file_new(description->words[2] ? NET_DATAGRAM : NET_STREAM, description->flags);

    if (!socket)
        return -ENOMEM;

    long handle = ticket.secret ? LINK_CALL(&socket_server.service, &socket->link,
                                            socket_call_adopt(connection, &ticket, NULL, NULL))
                                : -EBADF;
    if (handle >= 0) {
        socket->handle = (uint32_t)handle;
        socket->secret = ticket.secret;
        socket->file.flags &= ~O_NONBLOCK;
    } else if (handle != -EBADF && handle != -ENOENT && handle != -EOWNERDEAD) {
        free(socket);
        return (int)handle;
    }
    *file = &socket->file;
    return 0;
}
