/* The calls that open, name, connect, share and close sockets. */
#include <sys/param.h>

#include <chcore/clock.h>
#include <chcore/secret.h>

#include "handler.h"

static long open_socket(badge_t badge, enum net_type type)
{
    struct hold *hold;
    struct tcpip_reply answer;

    long result = stack_require();
    if (result < 0)
        return result;
    result = hold_new_socket(badge, type, &hold);
    if (result < 0)
        return result;
    struct net_request order = {.handle = socket_index(hold->socket), .argument = type};
    result = STACK_CALL(open, &order, &answer, NULL);
    if (result < 0) {
        hold_free(hold);
        return result;
    }
    return hold->handle;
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

static long set_backlog(struct hold *hold, uint32_t backlog)
{
    struct net_request order = {.handle = socket_index(hold->socket), .argument = backlog};
    struct tcpip_reply answer;

    long result = STACK_CALL(listen, &order, &answer, NULL);
    if (result >= 0)
        hold_charge_backlog(hold, backlog);
    return result;
}

/* If this holder paid for a backlog, another takes on as much of it as its limits allow. */
__attribute__((noinline)) static void leave_to_others(struct hold *hold)
{
    struct socket *socket = hold->socket;
    uint32_t backlog = hold->backlog;

    hold_free(hold);
    if (socket->lost || !(socket->ready & NET_LISTENING) || backlog <= socket->holds->backlog)
        return;
    uint32_t allowed = hold_backlog_allowed(socket->holds);
    set_backlog(socket->holds, MAX(MIN(backlog, allowed), 1));
}

static inline bool is_last(const struct hold *hold)
{
    return !hold->socket->holds->next;
}

void hold_close(struct hold *hold)
{
    struct socket *socket = hold->socket;
    struct net_request order = {.handle = socket_index(socket), .argument = !socket->linger};
    struct tcpip_reply answer;

    if (!is_last(hold)) {
        leave_to_others(hold);
        return;
    }
    if (socket->waiters || hold->owner->polls)
        socket_wake(socket, READY_ALL);
    hold_free(hold);
    if (!socket->lost)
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
                     deadline_after((uint64_t)socket->linger * NS_PER_SECOND));
}

long socket_serve_close(struct ipc_request *call, const struct net_request *request,
                        struct ipc_none *reply __unused)
{
    const struct client *client = client_of(call->badge);

    lock_acquire(&server_lock);
    struct hold *hold = hold_find(client, request->handle);
    if (hold && hold->socket->linger > 0 && is_last(hold)) {
        linger(hold->socket);
        hold = hold_find(client, request->handle);
    }
    if (hold)
        hold_close(hold);
    lock_release(&server_lock);
    return hold ? 0 : -EBADF;
}

ON_SOCKET(share, net_request, socket_ticket)
{
    if (!socket->secret)
        socket->secret = secret_word() | 1;
    *reply = (struct socket_ticket){request->handle, socket->secret};
    return 0;
}

long socket_serve_adopt(struct ipc_request *call, const struct socket_ticket *request,
                        struct ipc_none *reply __unused)
{
    const struct hold *given = &holds[request->handle % NET_SOCKETS_MAX];
    struct hold *own = NULL;
    long result = -EBADF;

    lock_acquire(&server_lock);
    if (given->owner && given->handle == request->handle && request->secret &&
        given->socket->secret == request->secret)
        result = hold_add(call->badge, given->socket, &own);
    if (own)
        result = own->handle;
    lock_release(&server_lock);
    return result;
}

ON_SOCKET(waiting, net_request, ipc_none)
{
    if (request->argument != NET_WAITING_UNCHANGED)
        socket->never_waits = request->argument == NET_WAITING_OFF;
    return socket->never_waits ? NET_WAITING_OFF : NET_WAITING_ON;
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
    struct hold *hold = hold_find(client_of(call->badge), request->handle);
    uint32_t allowed = hold_backlog_allowed(hold);

    /* As on Linux, the queue holds one more than was asked for. */
    return allowed ? set_backlog(hold, MIN(request->argument + 1ULL, allowed)) : -ENOBUFS;
}

/* Over a limit, the connection stays queued. */
static long accept_one(struct socket *listener, badge_t badge, struct net_address *peer)
{
    struct hold *hold;
    struct tcpip_reply answer;

    long result = hold_new_socket(badge, NET_STREAM, &hold);
    if (result < 0)
        return result;
    struct net_request order = {.handle = socket_index(listener),
                                .argument = socket_index(hold->socket)};
    result = STACK_CALL(accept, &order, &answer, NULL);
    if (result < 0) {
        hold_free(hold);
        return result;
    }
    hold->socket->timeouts = listener->timeouts;
    hold->socket->linger = listener->linger;
    *peer = answer.address;
    return hold->handle;
}

ON_SOCKET(accept, net_request, net_address)
{
    const uint16_t wanted = POLLIN | READY_ALWAYS;
    deadline_t deadline = call_deadline(socket, request->argument, socket->timeouts.receive);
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
    /* A socket has POLLOUT before it connects too, so one that connected at once has gained none.
     */
    if (started == -EINPROGRESS)
        socket_wake(socket, socket->ready);
    if ((started != -EINPROGRESS && started != -EALREADY) ||
        !call_may_wait(socket, request->argument))
        return started;

    long result = socket_await(socket, POLLOUT | READY_ALWAYS,
                               call_deadline(socket, 0, socket->timeouts.send));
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
