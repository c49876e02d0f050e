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

/* For a socket that is ready. A stream is offered a piece of the bytes, and a datagram all. */
IPC_INLINE long offer(struct socket *socket, const char *bytes, size_t size, struct net_address to)
{
    struct net_request order = {.handle = socket_index(socket), .address = to};
    struct ipc_payload payload = {.in = bytes, .in_length = size};

    if (__builtin_expect(size > STREAM_PIECE_BYTES, 0) && socket->type == NET_STREAM)
        payload.in_length = STREAM_PIECE_BYTES;
    long result = send_and_receive(&order, &payload);
    return result > (long)payload.in_length ? stack_lose() : result;
}

/*
 * Goes on after a first offer that gave `result`. An error that follows some progress is left for
 * the next call to report, here and below.
 */
__attribute__((noinline)) static long send_rest(struct socket *socket, const char *bytes,
                                                size_t size, struct net_request request,
                                                long result)
{
    deadline_t deadline = call_deadline(socket, request.argument, socket->timeouts.send);
    size_t sent = 0;

    while (result > 0 ? (sent += (size_t)result) < size
                      : should_retry(socket, SEND_READY, &result)) {
        result = socket_await(socket, SEND_READY, deadline);
        if (result < 0 || (sent && socket->ready & POLLERR))
            break;
        result = offer(socket, bytes + sent, size - sent, request.address);
    }
    return sent ? (long)sent : result;
}

ON_SOCKET(send, net_request, ipc_none)
{
    size_t size = call->in_length;
    long result =
        socket->ready & SEND_READY ? offer(socket, call->payload, size, request->address) : -EAGAIN;

    return (size_t)result == size ? result
                                  : send_rest(socket, call->payload, size, *request, result);
}

/* For a socket that is ready. Appends to the call's payload, and gives the stack's result. */
IPC_INLINE long fetch(struct socket *socket, struct ipc_request *call, bool peek,
                      struct net_address *from)
{
    struct net_request order = {.handle = socket_index(socket), .argument = peek};
    struct ipc_payload payload = {
        .out = (char *)call->payload + call->out_length,
        .out_capacity = call->out_capacity - call->out_length,
    };
    struct tcpip_reply answer;

    long result = STACK_CALL(receive, &order, &answer, &payload);
    if (result < 0)
        return result;
    if ((size_t)result != payload.out_length && socket->type == NET_STREAM)
        return stack_lose();
    call->out_length += payload.out_length;
    *from = answer.address;
    return result;
}

/* Gives the bytes that a send has appended to the call's payload, 0 if none did, or an error. */
IPC_INLINE long await_bytes(struct socket *socket, struct ipc_request *call, deadline_t deadline)
{
    struct ipc_payload served = {
        .out = (char *)call->payload + call->out_length,
        .out_capacity = call->out_capacity - call->out_length,
    };

    last_reader = (struct reader){socket, socket->life, &served};
    int result = socket_block(socket, RECEIVE_READY, deadline, &served.out_length);
    if (last_reader.payload == &served)
        last_reader.payload = NULL;
    call->out_length += served.out_length;
    return result < 0 ? result : (long)served.out_length;
}

/* Like fetch, but it waits for the socket to be ready. */
static long receive_piece(struct socket *socket, struct ipc_request *call, bool peek,
                          deadline_t deadline, struct net_address *from)
{
    long result = 0;

    if (!(socket->ready & RECEIVE_READY) && deadline != DEADLINE_NOW &&
        socket->type == NET_STREAM && !peek)
        result = await_bytes(socket, call, deadline);
    if (result)
        return result;
    do {
        result = socket_await(socket, RECEIVE_READY, deadline);
        if (result < 0)
            return result;
        result = fetch(socket, call, peek, from);
    } while (should_retry(socket, RECEIVE_READY, &result));
    return result;
}

/* Once there are bytes to give, an error is left for the next call. */
static long receive_all(struct socket *socket, struct ipc_request *call, struct net_request request,
                        deadline_t deadline)
{
    struct net_address from;

    for (bool has_bytes = request.argument & SOCKET_CONTINUE;; has_bytes = true) {
        if (has_bytes && (socket_await(socket, RECEIVE_READY, deadline) < 0 ||
                          socket->ready & (POLLERR | NET_CUT_OFF)))
            break;
        long result = receive_piece(socket, call, false, deadline, &from);
        if (result < 0 && !has_bytes)
            return result;
        /* The socket may have gone since a send took these bytes for this call. */
        if (result <= 0 || call->out_length == call->out_capacity ||
            socket_use(call->badge, request.handle, &socket) < 0)
            break;
    }
    return (long)call->out_length;
}

/* Gives the bytes in the payload. The call is a copy, so that the usual one stays in registers. */
__attribute__((noinline)) static long receive_any(struct socket *socket, struct ipc_request call,
                                                  struct net_request request,
                                                  struct socket_received *reply)
{
    deadline_t deadline = call_deadline(socket, request.argument, socket->timeouts.receive);
    bool peek = request.argument & SOCKET_PEEK;
    long result = request.argument & SOCKET_WAIT_ALL && socket->type == NET_STREAM && !peek
                      ? receive_all(socket, &call, request, deadline)
                      : receive_piece(socket, &call, peek, deadline, &reply->from);

    if (result < 0)
        return result;
    reply->whole_size = (uint32_t)result;
    return (long)call.out_length;
}

/* A plain receive on a stream is usually one call to the stack, or else one wait. */
ON_SOCKET(receive, net_request, socket_received)
{
    struct net_address from;
    long result = 0;

    if (socket->type == NET_STREAM && !(request->argument & ~SOCKET_DONT_WAIT)) {
        if (socket->ready & RECEIVE_READY) {
            result = fetch(socket, call, false, &from);
            if (!should_retry(socket, RECEIVE_READY, &result))
                return result;
        } else if (!call_may_wait(socket, request->argument)) {
            return -EAGAIN;
        } else {
            result = await_bytes(socket, call, call_deadline(socket, 0, socket->timeouts.receive));
            if (result)
                return result;
        }
    }
    result = receive_any(socket, *call, *request, reply);
    call->out_length = (size_t)MAX(result, 0);
    return result;
}
