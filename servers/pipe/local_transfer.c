/* Sending and receiving on Unix-domain sockets. */
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "local.h"

void local_enqueue(struct local *socket, struct message *message)
{
    for (size_t i = 0; message->rights && i < message->rights->count; i++) {
        if (message->rights->each[i].hold)
            message->rights->each[i].hold->container = &socket->end;
    }
    *(socket->first ? &socket->last->next : &socket->first) = message;
    socket->last = message;
    socket->messages++;
    socket->cost += message->cost;
    socket->unread += message->size;
    end_changed(&socket->end, POLLIN);
}

void local_dequeue(struct local *socket)
{
    struct message *message = socket->first;

    socket->first = message->next;
    socket->messages--;
    socket->cost -= message->cost;
    socket->unread -= message->size - message->taken;
    message_free(message);
}

/* Tells the senders if their POLLOUT has changed. A blocked one is woken then too, and no sooner.
 */
static void tell_senders(struct local *socket)
{
    struct local *sender;

    LIST_FOREACH(sender, &socket->senders, as_sender)
    {
        if (!(sender->end.ready & POLLOUT) == local_has_room(socket))
            end_changed(&sender->end, 0);
    }
}

void local_made_room(struct local *socket)
{
    end_changed(&socket->end, 0);
    tell_senders(socket);
    if (socket->type == LOCAL_DATAGRAM || socket->state == LOCAL_LISTENING)
        event_broadcast(&local_room);
}

int local_take_error(struct local *socket)
{
    int error = socket->error;

    socket->error = 0;
    if (error)
        end_changed(&socket->end, 0);
    return -error;
}

static long find_receiver(struct local *socket, const struct local_address *address,
                          struct local **receiver)
{
    *receiver = socket->peer;
    if (socket->shut & NET_SHUT_WRITE)
        return -EPIPE;
    if (socket->type != LOCAL_DATAGRAM)
        return socket->peer ? 0 : -ENOTCONN;

    long error = address->name.length ? local_find(socket, address, receiver) : 0;
    if (error)
        return error;
    if (!*receiver) {
        error = socket->state == LOCAL_CONNECTED ? -ECONNREFUSED : -ENOTCONN;
        socket->state = LOCAL_FRESH;
        return error;
    }
    if ((*receiver)->peer && (*receiver)->peer != socket)
        return -EPERM;
    return (*receiver)->shut & NET_SHUT_READ ? -EPIPE : 0;
}

/* A stream takes what fits, but never splits a write that a pipe would not. */
static long try_to_send(struct local *socket, const struct local_address *address,
                        const char *bytes, size_t size, struct rights **rights)
{
    struct local *receiver = NULL;
    long error = find_receiver(socket, address, &receiver);

    if (error || (socket->type == LOCAL_STREAM && !size))
        return error;

    size_t used = receiver->cost + message_overhead(*rights);
    if (used + (socket->type == LOCAL_STREAM ? MIN(size, PIPE_BUF) : size) > LOCAL_BUFFER_BYTES)
        return -EAGAIN;
    size = MIN(size, LOCAL_BUFFER_BYTES - used);

    const struct local_name *from = socket->type == LOCAL_DATAGRAM ? &socket->address.name : NULL;
    struct message *message = message_create(bytes, size, from, *rights);
    if (!message)
        return -ENOBUFS;
    *rights = NULL;
    local_enqueue(receiver, message);
    tell_senders(receiver);
    return (long)size;
}

static long send_message(struct ipc_request *call, const struct local_request *request,
                         struct rights **rights)
{
    size_t skipped = request->rights * sizeof(struct local_right);
    struct local_call local;
    long result = local_begin(&local, call->badge, request->handle, request->flags, true);

    if (result)
        return result;
    if (request->rights > LOCAL_RIGHTS_MAX || skipped > call->in_length)
        return -EINVAL;
    if (call->in_length - skipped > LOCAL_MESSAGE_MAX)
        return -EMSGSIZE;
    if (request->rights) {
        /* Taking them may let go of the lock. */
        result = rights_take(call->badge, call->payload, request->rights, rights);
        if (!result)
            result = local_use(local.badge, local.handle, &local.socket, &local.hold);
        if (result)
            return result;
    }

    bool is_datagram = local.socket->type == LOCAL_DATAGRAM;
    do
        result = try_to_send(local.socket, &request->address, (const char *)call->payload + skipped,
                             call->in_length - skipped, rights);
    while (local_retries(&local, is_datagram ? &local_room : &local.hold->changed, &result));
    return result;
}

long pipe_serve_send(struct ipc_request *call, const struct local_request *request,
                     struct ipc_none *reply __unused)
{
    struct rights *rights = NULL;

    table_enter();
    long result = send_message(call, request, &rights);
    rights_free(rights);
    return table_leave(result);
}

/* Copies out what is left of a message, or what fits, and gives how much that was. */
static size_t copy_out(struct ipc_request *call, const struct local_receive *request,
                       const struct message *message, struct local_received *reply)
{
    size_t size = MIN(message->size - message->taken, call->out_capacity - call->out_length);

    memcpy((char *)call->payload + call->out_length, message->bytes + message->taken, size);
    call->out_length += size;
    if (message->rights)
        rights_give(call->badge, message->rights, call->payload, request->rights, reply);
    return size;
}

static long receive_whole(struct local *socket, struct ipc_request *call,
                          const struct local_receive *request, struct local_received *reply)
{
    const struct message *message = socket->first;
    size_t size = copy_out(call, request, message, reply);

    reply->whole_size = message->size;
    reply->from.length = message->name_length;
    memcpy(reply->from.bytes, message->bytes + message->size, message->name_length);
    if (!(request->flags & PIPE_PEEK))
        local_dequeue(socket);
    return (long)size;
}

/* As on Linux, descriptors come with the first of their bytes, and no later message does. */
static long receive_stream(struct local *socket, struct ipc_request *call,
                           const struct local_receive *request, struct local_received *reply)
{
    bool had_rights = false;

    for (struct message *message = socket->first, *next;
         message && call->out_length < call->out_capacity && !had_rights; message = next) {
        uint32_t size = (uint32_t)copy_out(call, request, message, reply);

        next = message->next;
        had_rights = message->rights;
        reply->whole_size += size;
        if (request->flags & PIPE_PEEK)
            continue;
        rights_free(message->rights);
        message->rights = NULL;
        message->taken += size;
        socket->unread -= size;
        if (message->taken == message->size)
            local_dequeue(socket);
    }
    return reply->whole_size;
}

static long try_to_receive(struct local *socket, struct ipc_request *call,
                           const struct local_receive *request, struct local_received *reply)
{
    if (socket->type != LOCAL_DATAGRAM && socket->state != LOCAL_CONNECTED)
        return -ENOTCONN;
    if (socket->first) {
        long size = socket->type == LOCAL_STREAM ? receive_stream(socket, call, request, reply)
                                                 : receive_whole(socket, call, request, reply);
        local_made_room(socket);
        return size;
    }
    if (socket->error)
        return request->flags & PIPE_CONTINUE ? 0 : local_take_error(socket);
    return socket->shut & NET_SHUT_READ ? 0 : -EAGAIN;
}

long pipe_serve_receive(struct ipc_request *call, const struct local_receive *request,
                        struct local_received *reply)
{
    struct local_call local;

    call->out_length = request->rights * sizeof(struct local_right);
    if (request->rights > LOCAL_RIGHTS_MAX || call->out_length > call->out_capacity)
        return -EINVAL;
    table_enter();
    long result = local_begin(&local, call->badge, request->handle, request->flags, false);
    if (result)
        return table_leave(result);
    do
        result = try_to_receive(local.socket, call, request, reply);
    while (local_retries(&local, &local.hold->changed, &result));
    return table_leave(result);
}
