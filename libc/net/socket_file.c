#include "socket_file.h"

#include <stdlib.h>
#include <sys/ioctl.h>

/* A socket whose server has died is closed already, so this cannot fail. */
static int close_socket(struct file *file)
{
    struct socket_file *socket = (struct socket_file *)file;
    struct net_request request = {.handle = socket->handle};

    if (request.handle != NO_SOCKET_HANDLE)
        (void)SOCKET_CALL(socket, close, &request, NULL, NULL);
    link_release(socket->link);
    free(file);
    return 0;
}

static int describe_socket(struct file *file __unused, struct stat *status)
{
    status->st_mode = S_IFSOCK | S_IRWXU | S_IRWXG | S_IRWXO;
    status->st_nlink = 1;
    status->st_blksize = PAGE_BYTES;
    return 0;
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
        entries[i].revents = POLLIN | POLLOUT | POLLERR | POLLHUP;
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

static int arm_sockets(struct poll_entry *entries, size_t count, cap_t notification)
{
    const ipc_struct_t *server = server_of(entries, count);

    if (!server)
        return fail_entries(entries, count);
    if (count > SOCKET_POLL_MAX)
        return -EINVAL;
    struct ipc_payload payload = pack_entries(server, entries, count);
    /* If the offer fails the call does too, and says whether the server has died. */
    ipc_set_msg_cap(server->endpoint, 0, notification, RIGHT_WRITE);
    return unpack_entries(payload.out, socket_call_poll_arm(server, NULL, NULL, &payload), entries,
                          count);
}

static void disarm_sockets(struct poll_entry *entries, size_t count, cap_t notification __unused)
{
    const ipc_struct_t *server = server_of(entries, count);

    if (server)
        (void)socket_call_poll_disarm(server, NULL, NULL, NULL);
}

const struct file_ops socket_file_ops = {
    .read = socket_file_read,
    .write = socket_file_write,
    .close = close_socket,
    .fstat = describe_socket,
    .ioctl = control_socket,
    .poll = poll_sockets,
    .poll_arm = arm_sockets,
    .poll_disarm = disarm_sockets,
};
