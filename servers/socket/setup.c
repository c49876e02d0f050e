/* The calls that open, name, connect and close sockets. */
#include <sys/param.h>

#include <chcore/clock.h>

#include "handler.h"

static long open_socket(badge_t badge, enum net_type type)
{
    struct socket *socket;
    struct tcpip_reply answer;

    long result = stack_require();
    if (result < 0)
        return result;
    result = socket_allocate(badge, type, &socket);
    if (result < 0)
        return result;
    struct net_request order = {.handle = socket_index(socket), .argument = type};
    result = STACK_CALL(open, &order, &answer, NULL);
    if (result < 0) {
        socket_free(socket);
        return result;
    }
    return socket->handle;
}

long socket_serve_open(struct ipc_request *call, const struct net_request *request,
                       struct ipc_none *reply __unused)
{
    if (request->argument >= NET_TYPE_COUNT)
        return -EINVAL;
    lock_acquire(&server_lock);
    long result = open_socket(call->badge, request->argument);
    lock_release(&server_lock);
    return result;
}

void socket_destroy(struct socket *socket)
{
    struct net_request order = {.handle = socket_index(socket),
                                .argument = !socket->options.linger};
    struct tcpip_reply answer;
    bool lost = socket->lost;

    socket_set_ready(socket, READY_ALL);
    socket_free(socket);
    if (!lost)
        STACK_CALL(close, &order, &answer, NULL);
}

static long shut_down(struct socket *socket, uint32_t how)
{
    struct net_request order = {.handle = socket_index(socket), .argument = how};
    struct tcpip_reply answer;

    return STACK_CALL(shutdown, &order, &answer, NULL);
}

/* Waits for the peer to take what was sent. As on Linux, running out of time is no error. */
static void linger(struct socket *socket)
{
    if (socket->lost || socket->type != NET_STREAM || socket->ready & NET_LISTENING)
        return;
    if (shut_down(socket, NET_SHUT_WRITE) == 0)
        socket_await(socket, NET_FLUSHED | POLLERR,
                     deadline_after((uint64_t)socket->options.linger * NS_PER_SECOND));
}

long socket_serve_close(struct ipc_request *call, const struct net_request *request,
                        struct ipc_none *reply __unused)
{
    const struct client *client = client_of(call->badge);

    lock_acquire(&server_lock);
    struct socket *socket = socket_find(client, request->handle);
    if (socket && socket->options.linger > 0) {
        linger(socket);
        socket = socket_find(client, request->handle);
    }
    if (socket)
        socket_destroy(socket);
    lock_release(&server_lock);
    return socket ? 0 : -EBADF;
}

ON_SOCKET(shutdown, net_request, ipc_none)
{
    return shut_down(socket, request->argument);
}

ON_SOCKET(bind, net_request, ipc_none)
{
    struct net_request order = {.handle = socket_index(socket), .address = request->address};
    struct tcpip_reply answer;

    return STACK_CALL(bind, &order, &answer, NULL);
}

ON_SOCKET(name, net_request, net_address)
{
    struct net_request order = {.handle = socket_index(socket), .argument = request->argument};
    struct tcpip_reply answer = {0};

    long result = STACK_CALL(name, &order, &answer, NULL);
    *reply = answer.address;
    return result;
}

ON_SOCKET(listen, net_request, ipc_none)
{
    /* As on Linux, the queue holds one more than was asked for. */
    uint32_t backlog = MIN(request->argument + 1ULL, socket_backlog_allowed(socket));
    struct net_request order = {.handle = socket_index(socket), .argument = backlog};
    struct tcpip_reply answer;

    if (!backlog)
        return -ENOBUFS;
    long result = STACK_CALL(listen, &order, &answer, NULL);
    if (result >= 0)
        socket_charge_backlog(socket, backlog);
    return result;
}

/* Over a limit, the connection stays queued. */
static long accept_one(struct socket *listener, badge_t badge, struct net_address *peer)
{
    struct socket *socket;
    struct tcpip_reply answer;

    long result = socket_allocate(badge, NET_STREAM, &socket);
    if (result < 0)
        return result;
    struct net_request order = {.handle = socket_index(listener), .argument = socket_index(socket)};
    result = STACK_CALL(accept, &order, &answer, NULL);
    if (result < 0) {
        socket_free(socket);
        return result;
    }
    socket->options = listener->options;
    *peer = answer.address;
    return socket->handle;
}

ON_SOCKET(accept, net_request, net_address)
{
    const uint16_t wanted = POLLIN | READY_ALWAYS;
    deadline_t deadline = call_deadline(request->argument, socket->options.receive_timeout);
    long result;

    if (!(socket->ready & NET_LISTENING))
        return socket->type == NET_STREAM ? -EINVAL : -EOPNOTSUPP;
    do {
        result = socket_await(socket, wanted, deadline);
        if (result < 0)
            return result;
        result = accept_one(socket, call->badge, reply);
    } while (should_retry(socket, wanted, &result));
    return result;
}

ON_SOCKET(connect, net_request, ipc_none)
{
    struct net_request order = {.handle = socket_index(socket), .address = request->address};
    struct tcpip_reply answer;

    long started = STACK_CALL(connect, &order, &answer, NULL);
    if ((started != -EINPROGRESS && started != -EALREADY) || request->argument & SOCKET_DONT_WAIT)
        return started;

    long result = socket_await(socket, POLLOUT | READY_ALWAYS,
                               call_deadline(0, socket->options.send_timeout));
    if (result < 0)
        return result == -EAGAIN ? started : result;
    if (!(socket->ready & READY_ALWAYS))
        return 0;

    struct net_setting query = {.handle = socket_index(socket), .option = NET_PENDING_ERROR};
    result = STACK_CALL(get_option, &query, &answer, NULL);
    if (!result)
        return -ECONNABORTED; /* another thread has taken the reason */
    return result < 0 ? result : -result;
}
