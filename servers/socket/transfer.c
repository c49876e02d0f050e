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

static inline long send_piece(struct socket *socket, const char *bytes, size_t size,
                              struct net_address to, deadline_t deadline)
{
    struct net_request order = {.handle = socket_index(socket), .address = to};
    struct ipc_payload payload = {.in = bytes, .in_length = size};
    struct tcpip_reply answer;
    long result;

    do {
        result = socket_await(socket, SEND_READY, deadline);
        if (result < 0)
            return result;
        result = STACK_CALL(send, &order, &answer, &payload);
    } while (should_retry(socket, SEND_READY, &result));
    return result > (long)size ? stack_lose() : result;
}

/* An error that follows some progress is left for the next call to report, here and below. */
ON_SOCKET(send, net_request, ipc_none)
{
    deadline_t deadline = call_deadline(request->argument, socket->options.send_timeout);
    size_t piece = socket->type == NET_STREAM ? STREAM_PIECE_BYTES : call->in_length;
    size_t sent = 0;

    for (;;) {
        long result = send_piece(socket, (const char *)call->payload + sent,
                                 MIN(piece, call->in_length - sent), request->address, deadline);
        if (result <= 0)
            return sent ? (long)sent : result;
        sent += result;
        if (sent == call->in_length || socket_await(socket, SEND_READY, deadline) < 0 ||
            socket->ready & POLLERR)
            return (long)sent;
    }
}

/* Appends to the call's outgoing payload, and gives the stack's result. */
static inline long receive_piece(struct socket *socket, struct ipc_request *call, bool peek,
                                 deadline_t deadline, struct net_address *from)
{
    struct net_request order = {.handle = socket_index(socket), .argument = peek};
    struct ipc_payload payload = {
        .out = (char *)call->payload + call->out_length,
        .out_capacity = call->out_capacity - call->out_length,
    };
    struct tcpip_reply answer;
    long result;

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

ON_SOCKET(receive, net_request, socket_received)
{
    deadline_t deadline = call_deadline(request->argument, socket->options.receive_timeout);
    bool peek = request->argument & SOCKET_PEEK;
    bool wait_all = request->argument & SOCKET_WAIT_ALL && socket->type == NET_STREAM && !peek;

    long result = receive_piece(socket, call, peek, deadline, &reply->from);
    if (result < 0)
        return result;
    reply->whole_size = (uint32_t)result;
    while (wait_all && result > 0 && call->out_length < call->out_capacity &&
           socket_await(socket, RECEIVE_READY, deadline) == 0 && !(socket->ready & POLLERR)) {
        result = receive_piece(socket, call, false, deadline, &reply->from);
        reply->whole_size = (uint32_t)call->out_length;
    }
    return (long)call->out_length;
}
