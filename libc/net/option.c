/* getsockopt and setsockopt: between the BSD structures and the servers' plain numbers. */
#include <netinet/tcp.h>
#include <string.h>
#include <sys/param.h>

#include <chcore/clock.h>

#include "net/local.h"
#include "socket/socket_file.h"

#define US_PER_SECOND 1000000

enum form {
    FORM_INT,
    FORM_TIMEVAL,
    FORM_LINGER,
    FORM_CREDENTIALS,
};

union value {
    int number;
    struct timeval time;
    struct linger linger;
    struct ucred credentials;
};

static const socklen_t form_sizes[] = {
    [FORM_INT] = sizeof(int),
    [FORM_TIMEVAL] = sizeof(struct timeval),
    [FORM_LINGER] = sizeof(struct linger),
    [FORM_CREDENTIALS] = sizeof(struct ucred),
};

static const struct option {
    int level;
    int name;
    enum net_option option;
    enum form form;
} options[] = {
    {SOL_SOCKET, SO_REUSEADDR, NET_REUSE_ADDRESS, FORM_INT},
    {SOL_SOCKET, SO_KEEPALIVE, NET_KEEP_ALIVE, FORM_INT},
    {SOL_SOCKET, SO_BROADCAST, NET_BROADCAST, FORM_INT},
    {SOL_SOCKET, SO_SNDBUF, NET_SEND_BUFFER, FORM_INT},
    {SOL_SOCKET, SO_RCVBUF, NET_RECEIVE_BUFFER, FORM_INT},
    {SOL_SOCKET, SO_ERROR, NET_PENDING_ERROR, FORM_INT},
    {SOL_SOCKET, SO_ACCEPTCONN, NET_IS_LISTENING, FORM_INT},
    {SOL_SOCKET, SO_SNDTIMEO, NET_SEND_TIMEOUT, FORM_TIMEVAL},
    {SOL_SOCKET, SO_RCVTIMEO, NET_RECEIVE_TIMEOUT, FORM_TIMEVAL},
    {SOL_SOCKET, SO_LINGER, NET_LINGER, FORM_LINGER},
    {SOL_SOCKET, SO_PEERCRED, NET_PEER_PROCESS, FORM_CREDENTIALS},
    {IPPROTO_TCP, TCP_NODELAY, NET_NO_DELAY, FORM_INT},
};

static const struct option *find_option(int level, int name)
{
#pragma GCC unroll 16 /* so that each comparison is with constants */
    for (size_t i = 0; i < sizeof(options) / sizeof(*options); i++) {
        if (options[i].level == level && options[i].name == name)
            return &options[i];
    }
    return NULL;
}

static union value decode(enum form form, int64_t number)
{
    switch (form) {
    case FORM_TIMEVAL:
        return (union value){.time = {(time_t)(number / NS_PER_SECOND),
                                      (suseconds_t)(number % NS_PER_SECOND / NS_PER_US)}};
    case FORM_LINGER:
        return (union value){.linger = {number != NET_LINGER_OFF, (int)MAX(number, 0)}};
    case FORM_CREDENTIALS:
        return (union value){.credentials = {.pid = (pid_t)number}};
    default:
        return (union value){.number = (int)number};
    }
}

/* As on Linux, a negative time-out is over at once, and a huge one is none. */
static int encode_timeout(struct timeval time, int64_t *ns)
{
    if (time.tv_usec < 0 || time.tv_usec >= US_PER_SECOND)
        return -EDOM;
    if (time.tv_sec < 0)
        *ns = 1;
    else if ((uint64_t)time.tv_sec >= INT64_MAX / NS_PER_SECOND)
        *ns = 0;
    else
        *ns = (int64_t)(time.tv_sec * NS_PER_SECOND + time.tv_usec * NS_PER_US);
    return 0;
}

static int encode(enum form form, const union value *value, int64_t *number)
{
    if (form == FORM_TIMEVAL)
        return encode_timeout(value->time, number);
    if (form == FORM_CREDENTIALS)
        return -ENOPROTOOPT;
    if (form == FORM_INT)
        *number = value->number;
    else if (!value->linger.l_onoff)
        *number = NET_LINGER_OFF;
    else
        *number = value->linger.l_linger < 0 ? INT32_MAX : value->linger.l_linger;
    return 0;
}

static bool is_local(const struct file *file)
{
    return file->ops == &local_socket_ops;
}

static int type_of(const struct file *file)
{
    static const int local_types[] = {[LOCAL_STREAM] = SOCK_STREAM,
                                      [LOCAL_DATAGRAM] = SOCK_DGRAM,
                                      [LOCAL_PACKETS] = SOCK_SEQPACKET};

    if (is_local(file))
        return local_types[((const struct pipe_file *)file)->type];
    return ((const struct socket_file *)file)->type == NET_STREAM ? SOCK_STREAM : SOCK_DGRAM;
}

static long ask_server(const struct file *file, enum net_option option, int64_t *value)
{
    const struct pipe_file *local = (const struct pipe_file *)file;
    struct net_setting reply = {0};

    if (!is_local(file))
        return socket_file_option((const struct socket_file *)file, option, value);

    struct net_setting request = {.handle = local->handle, .option = option};
    long result = PIPE_CALL(local, get_option, &request, &reply, NULL);
    *value = reply.value;
    return result;
}

static long tell_server(const struct file *file, enum net_option option, int64_t value)
{
    struct net_setting request = {((const struct posted_file *)file)->handle, option, value};

    if (is_local(file))
        return PIPE_CALL((const struct pipe_file *)file, set_option, &request, NULL, NULL);
    return SOCKET_CALL((const struct socket_file *)file, set_option, &request, NULL, NULL);
}

static long get_option(const struct file *socket, int level, int name, void *bytes,
                       socklen_t *length)
{
    const struct option *option = find_option(level, name);
    enum form form = option ? option->form : FORM_INT;
    int64_t number;

    if (!bytes || !length)
        return -EFAULT;
    if (level == SOL_SOCKET && name == SO_TYPE) {
        number = type_of(socket);
    } else {
        long result = option ? ask_server(socket, option->option, &number) : -ENOPROTOOPT;
        if (result < 0)
            return result;
    }
    union value value = decode(form, number);
    *length = MIN(*length, form_sizes[form]);
    memcpy(bytes, &value, *length);
    return 0;
}

static long set_option(const struct file *socket, int level, int name, const void *bytes,
                       socklen_t length)
{
    const struct option *option = find_option(level, name);
    union value value;

    if (!option)
        return -ENOPROTOOPT;
    if (length < form_sizes[option->form])
        return -EINVAL;
    if (!bytes)
        return -EFAULT;
    memcpy(&value, bytes, form_sizes[option->form]);

    int64_t number = 0;
    int error = encode(option->form, &value, &number);
    return error ? error : tell_server(socket, option->option, number);
}

/* Gives 0 or -ENOTSOCK and a reference; or -EBADF. */
static inline long get_socket(int fd, struct file **file)
{
    *file = fd_get_inline(fd);
    if (!*file)
        return -EBADF;
    return (*file)->ops == &socket_file_ops || is_local(*file) ? 0 : -ENOTSOCK;
}

static inline int put_socket(struct file *file, long result)
{
    if (file)
        file_put(file);
    return (int)posix_result(result);
}

int getsockopt(int fd, int level, int name, void *value, socklen_t *length)
{
    struct file *socket;
    long error = get_socket(fd, &socket);

    return put_socket(socket, error ? error : get_option(socket, level, name, value, length));
}

int setsockopt(int fd, int level, int name, const void *value, socklen_t length)
{
    struct file *socket;
    long error = get_socket(fd, &socket);

    return put_socket(socket, error ? error : set_option(socket, level, name, value, length));
}
