#include "local.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SHUT_BOTH (NET_SHUT_READ | NET_SHUT_WRITE)
#define MADE_UP_DIGITS 5 /* of a name that bind makes up, as on Linux */

struct event local_room;

static LIST_HEAD(, local) found;

static unsigned readiness(const struct end *end)
{
    const struct local *socket = (const struct local *)end;
    bool is_unconnected = socket->state == LOCAL_FRESH && socket->type != LOCAL_DATAGRAM;
    unsigned ready = (socket->first ? POLLIN : 0) | (socket->error ? POLLERR : 0);

    if (socket->shut & NET_SHUT_READ)
        ready |= POLLIN | POLLRDHUP;
    if (socket->shut == SHUT_BOTH || is_unconnected)
        ready |= POLLHUP;
    if (socket->state != LOCAL_LISTENING &&
        (!socket->peer || socket->shut & NET_SHUT_WRITE || local_has_room(socket->peer)))
        ready |= POLLOUT;
    return ready;
}

static size_t pending(const struct end *end)
{
    const struct local *socket = (const struct local *)end;

    return socket->type == LOCAL_DATAGRAM && socket->first ? socket->first->size : socket->unread;
}

static void set_peer(struct local *socket, struct local *peer)
{
    if (socket->peer)
        LIST_REMOVE(socket, as_sender);
    socket->peer = peer;
    if (!peer)
        return;
    LIST_INSERT_HEAD(&peer->senders, socket, as_sender);
    socket->state = LOCAL_CONNECTED;
    socket->peer_name = peer->address.name;
    socket->peer_pid = peer->pid;
}

static void stop_being_found(struct local *socket)
{
    if (socket->is_found)
        LIST_REMOVE(socket, as_found);
    socket->is_found = false;
}

/* As on Linux, a peer learns that its bytes were never read, or its connection never accepted. */
static void destroy(struct end *end)
{
    struct local *socket = (struct local *)end;

    stop_being_found(socket);
    set_peer(socket, NULL);
    while (!LIST_EMPTY(&socket->senders)) {
        struct local *sender = LIST_FIRST(&socket->senders);
        set_peer(sender, NULL);
        if (socket->type != LOCAL_DATAGRAM) {
            sender->shut = SHUT_BOTH;
            sender->error = socket->first || socket->is_unaccepted ? ECONNRESET : 0;
        }
        end_changed(&sender->end, 0);
    }
    while (socket->first)
        local_dequeue(socket);
    event_broadcast(&local_room);
    free(socket);
}

static const struct end_kind local_kind = {
    .bytes = LOCAL_BUFFER_BYTES,
    .readiness = readiness,
    .pending = pending,
    .destroy = destroy,
};

static struct local *create(enum local_type type, uint32_t pid)
{
    struct local *socket = end_create(&local_kind, sizeof(*socket));

    if (socket) {
        socket->type = type;
        socket->pid = pid;
        socket->options.linger = NET_LINGER_OFF;
    }
    return socket;
}

long local_use(badge_t badge, uint32_t handle, struct local **socket, struct hold **hold)
{
    struct hold *held = handle_find(badge, handle);

    if (!held)
        return -EBADF;
    if (held->end->kind != &local_kind)
        return -ENOTSOCK;
    *socket = (struct local *)held->end;
    if (hold)
        *hold = held;
    return 0;
}

long local_begin(struct local_call *call, badge_t badge, uint32_t handle, uint32_t flags,
                 bool sends)
{
    long error = local_use(badge, handle, &call->socket, &call->hold);

    if (error)
        return error;

    const struct local_options *options = &call->socket->options;
    uint64_t timeout = sends ? options->send_timeout : options->receive_timeout;
    call->badge = badge;
    call->handle = handle;
    call->deadline = timeout ? deadline_after(timeout) : DEADLINE_NEVER;
    if (!hold_may_wait(call->hold, flags))
        call->deadline = DEADLINE_NOW;
    return 0;
}

bool local_retries(struct local_call *call, struct event *event, long *result)
{
    if (*result != -EAGAIN)
        return false;
    *result = table_wait(event, call->deadline);
    if (*result == 0)
        *result = local_use(call->badge, call->handle, &call->socket, &call->hold);
    return *result == 0;
}

long pipe_serve_socket(struct ipc_request *call, const struct pipe_request *request,
                       struct pipe_ticket *reply)
{
    if (request->argument >= LOCAL_TYPE_COUNT)
        return -EINVAL;
    table_enter();
    struct local *socket = create(request->argument, badge_pid(call->badge));
    return table_leave(socket ? handle_add(call->badge, &socket->end, reply) : -ENFILE);
}

long pipe_serve_pair(struct ipc_request *call, const struct pipe_request *request,
                     struct pipe_pair *reply)
{
    if (request->argument >= LOCAL_TYPE_COUNT)
        return -EINVAL;
    table_enter();
    struct local *one = create(request->argument, badge_pid(call->badge));
    struct local *other = create(request->argument, badge_pid(call->badge));
    if (!one || !other) {
        free(one);
        free(other);
        return table_leave(-ENFILE);
    }
    set_peer(one, other);
    set_peer(other, one);
    return table_leave(handles_add_pair(call->badge, &one->end, &other->end, reply));
}

static bool is_path(const struct local_address *address)
{
    return address->name.bytes[0] != '\0';
}

static bool is_same(const struct local_address *a, const struct local_address *b)
{
    if (is_path(a) || is_path(b))
        return is_path(a) && is_path(b) && a->device == b->device && a->inode == b->inode;
    return a->name.length == b->name.length &&
           !memcmp(a->name.bytes, b->name.bytes, a->name.length);
}

static struct local *look_up(const struct local_address *address)
{
    struct local *socket;

    LIST_FOREACH(socket, &found, as_found)
    {
        if (is_same(&socket->address, address))
            return socket;
    }
    return NULL;
}

long local_find(const struct local *from, const struct local_address *address,
                struct local **socket)
{
    if (!address->name.length || address->name.length > LOCAL_NAME_BYTES)
        return -EINVAL;
    *socket = look_up(address);
    if (!*socket)
        return -ECONNREFUSED;
    return (*socket)->type == from->type ? 0 : -EPROTOTYPE;
}

static void make_up_name(struct local_address *address)
{
    static uint32_t last;

    *address = (struct local_address){.name.length = 1 + MADE_UP_DIGITS};
    do {
        last++;
        for (int i = 0; i < MADE_UP_DIGITS; i++)
            address->name.bytes[MADE_UP_DIGITS - i] = "0123456789abcdef"[last >> 4 * i & 0xf];
    } while (look_up(address));
}

static long bind_to(struct local *socket, struct local_address address)
{
    if (socket->address.name.length || address.name.length > LOCAL_NAME_BYTES)
        return -EINVAL;
    if (!address.name.length)
        make_up_name(&address);

    struct local *other = look_up(&address);
    if (other && !is_path(&address))
        return -EADDRINUSE;
    /* The binder has just made the node, so the other's was removed and its number used again. */
    if (other)
        stop_being_found(other);
    socket->address = address;
    socket->is_found = true;
    LIST_INSERT_HEAD(&found, socket, as_found);
    return 0;
}

long pipe_serve_bind(struct ipc_request *call, const struct local_request *request,
                     struct ipc_none *reply __unused)
{
    struct local *socket;

    table_enter();
    long error = local_use(call->badge, request->handle, &socket, NULL);
    return table_leave(error ? error : bind_to(socket, request->address));
}

static long listen_on(struct local *socket, uint32_t backlog, uint32_t pid)
{
    if (socket->type == LOCAL_DATAGRAM)
        return -EOPNOTSUPP;
    if (socket->state == LOCAL_CONNECTED || !socket->address.name.length)
        return -EINVAL;
    socket->state = LOCAL_LISTENING;
    socket->pid = pid;
    /* As on Linux, the queue holds one more than was asked for. */
    socket->backlog = MIN(backlog, NET_BACKLOG_MAX) + 1;
    local_made_room(socket);
    return 0;
}

long pipe_serve_listen(struct ipc_request *call, const struct pipe_request *request,
                       struct ipc_none *reply __unused)
{
    struct local *socket;

    table_enter();
    long error = local_use(call->badge, request->handle, &socket, NULL);
    return table_leave(error ? error
                             : listen_on(socket, request->argument, badge_pid(call->badge)));
}

static long connect_datagrams(struct local *socket, const struct local_address *address)
{
    struct local *peer = NULL;
    long error = address->name.length ? local_find(socket, address, &peer) : 0;

    if (error)
        return error;
    if (peer && peer->peer && peer->peer != socket)
        return -EPERM;
    socket->state = LOCAL_FRESH;
    set_peer(socket, peer);
    end_changed(&socket->end, 0);
    return 0;
}

/* The new socket is charged to the connecting client until it is accepted. */
static long queue_connection(badge_t badge, struct local *socket, struct local *listener)
{
    struct rights *rights = rights_create(1);
    struct message *message = rights ? message_create(NULL, 0, NULL, rights) : NULL;
    struct local *other = message ? create(socket->type, listener->pid) : NULL;

    if (!other || hold_add(badge, &other->end, &rights->each[0].hold) < 0) {
        free(message);
        free(rights);
        return -ENOBUFS;
    }
    other->address.name = listener->address.name;
    other->is_unaccepted = true;
    socket->pid = badge_pid(badge);
    set_peer(socket, other);
    set_peer(other, socket);
    end_changed(&other->end, 0);
    end_changed(&socket->end, POLLOUT);
    local_enqueue(listener, message);
    return 0;
}

static long try_to_connect(badge_t badge, struct local *socket, const struct local_address *address)
{
    struct local *listener = NULL;

    if (socket->type == LOCAL_DATAGRAM)
        return connect_datagrams(socket, address);
    if (socket->state != LOCAL_FRESH)
        return socket->state == LOCAL_CONNECTED ? -EISCONN : -EINVAL;

    long error = local_find(socket, address, &listener);
    if (error)
        return error;
    if (listener->state != LOCAL_LISTENING || listener->shut & NET_SHUT_READ)
        return -ECONNREFUSED;
    return listener->messages < listener->backlog ? queue_connection(badge, socket, listener)
                                                  : -EAGAIN;
}

long pipe_serve_connect(struct ipc_request *call, const struct local_request *request,
                        struct ipc_none *reply __unused)
{
    struct local_call local;

    table_enter();
    long result = local_begin(&local, call->badge, request->handle, request->flags, true);
    if (result)
        return table_leave(result);
    do
        result = try_to_connect(call->badge, local.socket, &request->address);
    while (local_retries(&local, &local_room, &result));
    return table_leave(result);
}

/* Over a limit, the connection stays queued. */
static long try_to_accept(badge_t badge, struct local *listener, struct local_accepted *reply)
{
    if (listener->state != LOCAL_LISTENING)
        return listener->type == LOCAL_DATAGRAM ? -EOPNOTSUPP : -EINVAL;
    if (!listener->first)
        return listener->shut & NET_SHUT_READ ? -EINVAL : -EAGAIN;

    const struct hold *waiting = listener->first->rights->each[0].hold;
    if (waiting) {
        struct local *socket = (struct local *)waiting->end;
        long error = handle_add(badge, &socket->end, &reply->ticket);
        if (error)
            return error;
        socket->is_unaccepted = false;
        reply->peer = socket->peer_name;
    }
    local_dequeue(listener);
    local_made_room(listener);
    return waiting ? 0 : -ECONNABORTED;
}

long pipe_serve_accept(struct ipc_request *call, const struct pipe_request *request,
                       struct local_accepted *reply)
{
    struct local_call local;

    table_enter();
    long result = local_begin(&local, call->badge, request->handle, request->argument, false);
    if (result)
        return table_leave(result);
    do
        result = try_to_accept(call->badge, local.socket, reply);
    while (local_retries(&local, &local.hold->changed, &result));
    return table_leave(result);
}

static long shut_down(struct local *socket, unsigned how)
{
    if (!how || how > SHUT_BOTH)
        return -EINVAL;
    if (socket->state == LOCAL_FRESH && socket->type != LOCAL_DATAGRAM)
        return -ENOTCONN;
    socket->shut |= how;
    if (socket->peer && socket->type != LOCAL_DATAGRAM)
        socket->peer->shut |=
            (how & NET_SHUT_READ ? NET_SHUT_WRITE : 0) | (how & NET_SHUT_WRITE ? NET_SHUT_READ : 0);

    struct local *sender;
    LIST_FOREACH(sender, &socket->senders, as_sender)
    end_changed(&sender->end, 0);
    end_changed(&socket->end, 0);
    event_broadcast(&local_room);
    return 0;
}

long pipe_serve_shutdown(struct ipc_request *call, const struct pipe_request *request,
                         struct ipc_none *reply __unused)
{
    struct local *socket;

    table_enter();
    long error = local_use(call->badge, request->handle, &socket, NULL);
    return table_leave(error ? error : shut_down(socket, request->argument));
}

long pipe_serve_name(struct ipc_request *call, const struct pipe_request *request,
                     struct local_name *reply)
{
    struct local *socket;

    table_enter();
    long error = local_use(call->badge, request->handle, &socket, NULL);
    if (error)
        return table_leave(error);
    if (request->argument && socket->state != LOCAL_CONNECTED)
        return table_leave(-ENOTCONN);
    *reply = request->argument ? socket->peer_name : socket->address.name;
    return table_leave(0);
}
