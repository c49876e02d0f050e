/*
 * Sending and receiving. The stack is asked only when the socket is ready, so a call that has to
 * wait, or to give EAGAIN, goes no further than this server.
 */
#include <sys/param.h>

#include "handler.h"

/* A listener never becomes ready for these, so it goes straight on to be refused. */
#define SEND_READY (POLLOUT | READY_ALWAYS | NET_LISTENING)
#define RECEIVE_READY (POLLIN | READY_ALWAYS | NET_LISTENING)

/* What the stack does not take has been copied in vain, so a stream is offered this at a time. */
#define STREAM_PIECE_BYTES 32000

/*
 * The last receive to have blocked on a stream. It is often waiting for the very next send, so a
 * send also receives for it, which saves it a call of its own to the stack.
 */
static struct reader {
    struct socket *socket;
    uint32_t life;
    struct ipc_payload *payload;
} last_reader;

/* Waits as socket_await does, or until a send has filled `payload`. */
static inline int await_as_reader(struct socket *socket, struct ipc_payload *payload,
                                  deadline_t deadline)
{
    last_reader = (struct reader){socket, socket->life, payload};
    int result = socket_block(socket, RECEIVE_READY, deadline, &payload->out_length);
    if (last_reader.payload == payload)
        last_reader.payload = NULL;
    return result;
}

/* Its socket may have been closed or lost, or have become ready, before it has had a turn. */
static inline bool reader_is_waiting(void)
{
    const struct socket *socket = last_reader.socket;

    return last_reader.payload && socket->life == last_reader.life &&
           !(socket->ready & RECEIVE_READY);
}

IPC_INLINE long send_and_receive(struct net_request *order, struct ipc_payload *payload)
{
    struct tcpip_reply answer;

    payload->out_capacity = 0;
    if (reader_is_waiting()) {
        order->argument = socket_index(last_reader.socket);
        payload->out = last_reader.payload->out;
        payload->out_capacity = last_reader.payload->out_capacity;
    }
    long result = STACK_CALL(send, order, &answer, payload);
    if (payload->out_length) {
        last_reader.payload->out_length = payload->out_length;
        last_reader.payload = NULL;
        socket_wake_calls(last_reader.socket, POLLIN);
    }
    return result;
}

IPC_INLINE long send_piece(struct socket *socket, const char *bytes, size_t size,
                           struct net_address to, deadline_t deadline)
{
    struct net_request order = {.handle = socket_index(socket), .address = to};
    struct ipc_payload payload = {.in = bytes, .in_length = size};
    long result;

    do {
        result = socket_await(socket, SEND_READY, deadline);
        if (result < 0)
            return result;
        result = send_and_receive(&order, &payload);
    } while (should_retry(socket, SEND_READY, &result));
    return result > (long)size ? stack_lose() : result;
}

/* An error that follows some progress is left for the next call to report, here and below. */
__attribute__((noinline)) static long send_rest(struct socket *socket, const char *bytes,
                                                size_t size, size_t sent, deadline_t deadline)
{
    while (sent < size && socket_await(socket, SEND_READY, deadline) == 0 &&
           !(socket->ready & POLLERR)) {
        long result = send_piece(socket, bytes + sent, MIN(STREAM_PIECE_BYTES, size - sent),
                                 (struct net_address){0}, deadline);
        if (result <= 0)
            break;
        sent += result;
    }
    return (long)sent;
}

ON_SOCKET(send, net_request, ipc_none)
{
    deadline_t deadline = call_deadline(request->argument, socket->timeouts.send);
    size_t size = call->in_length;
    size_t piece =
        size > STREAM_PIECE_BYTES && socket->type == NET_STREAM ? STREAM_PIECE_BYTES : size;

    long result = send_piece(socket, call->payload, piece, request->address, deadline);
    if (result <= 0 || (size_t)result == size)
        return result;
    return send_rest(socket, call->payload, size, result, deadline);
}

/* Appends to the call's outgoing payload, and gives the stack's result. */
IPC_INLINE long receive_piece(struct socket *socket, struct ipc_request *call, bool peek,
                              deadline_t deadline, struct net_address *from)
{
    struct net_request order = {.handle = socket_index(socket), .argument = peek};
    struct ipc_payload payload = {
        .out = (char *)call->payload + call->out_length,
        .out_capacity = call->out_capacity - call->out_length,
    };
    struct tcpip_reply answer;
    long result;

    if (!(socket->ready & RECEIVE_READY) && deadline != DEADLINE_NOW &&
        socket->type == NET_STREAM && !peek) {
        struct ipc_payload served = payload;
        result = await_as_reader(socket, &served, deadline);
        if (result < 0)
            return result;
        call->out_length += served.out_length;
        if (served.out_length)
            return (long)served.out_length;
    }
    do {
        result = socket_await(socket, RECEIVE_READY, deadline);
        if (result < 0)
            return result;
        result = STACK_CALL(receive, &order, &answer, &payload);
    } while (should_retry(socket, RECEIVE_READY, &result));
    if (result < 0)
        return result;
    if (socket->type == NET_STREAM && (size_t)result != payload.out_length)
        return stack_lose();
    call->out_length += payload.out_length;
    *from = answer.address;
    return result;
}

/* Once there are bytes to give, an error is left for the next call. */
__attribute__((noinline)) static long receive_all(struct socket *socket, struct ipc_request call,
                                                  struct net_request request, deadline_t deadline)
{
    struct net_address from;

    for (bool has_bytes = request.argument & SOCKET_CONTINUE;; has_bytes = true) {
        if (has_bytes && (socket_await(socket, RECEIVE_READY, deadline) < 0 ||
                          socket->ready & (POLLERR | NET_CUT_OFF)))
            break;
        long result = receive_piece(socket, &call, false, deadline, &from);
        if (result < 0 && !has_bytes)
            return result;
        /* The socket may have gone since a send took these bytes for this call. */
        if (result <= 0 || call.out_length == call.out_capacity ||
            socket_use(call.badge, request.handle, &socket) < 0)
            break;
    }
    return (long)call.out_length;
}

ON_SOCKET(receive, net_request, socket_received)
{
    deadline_t deadline = call_deadline(request->argument, socket->timeouts.receive);
    bool peek = request->argument & SOCKET_PEEK;
    long result;

    if (request->argument & SOCKET_WAIT_ALL && socket->type == NET_STREAM && !peek) {
        result = receive_all(socket, *call, *request, deadline);
        call->out_length = (size_t)MAX(result, 0);
    } else {
        result = receive_piece(socket, call, peek, deadline, &reply->from);
    }
    if (result < 0)
        return result;
    reply->whole_size = (uint32_t)result;
    return (long)call->out_length;
}
