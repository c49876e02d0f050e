#include "stream.h"

#include "device.h"
#include "prediction.h"
#include "remnant.h"

#define SHUT_BOTH (NET_SHUT_READ | NET_SHUT_WRITE)

static struct endpoint *stream_open(void)
{
    struct stream *stream = port_allocate(sizeof(*stream));
    if (!stream)
        return NULL;
    *stream = (struct stream){.endpoint = {.protocol = &stream_protocol, .handle = NO_HANDLE}};
    return &stream->endpoint;
}

static struct tcp_pcb *give_up_pcb(struct stream *stream)
{
    struct tcp_pcb *pcb = stream->pcb;
    stream->pcb = NULL;
    remnant_adopt(pcb);
    return pcb;
}

static void stream_close(struct endpoint *endpoint, bool reset)
{
    struct stream *stream = as_stream(endpoint);

    if (stream->state == STREAM_LISTENING)
        stream_stop_listening(stream);
    if (stream->pcb) {
        struct tcp_pcb *pcb = give_up_pcb(stream);
        if (reset || stream->received.size || tcp_close(pcb) != ERR_OK)
            tcp_abort(pcb);
        remnants_trim_closing();
    }
    byte_queue_clear(&stream->received);
    port_free(stream);
}

static bool is_flushed(const struct stream *stream)
{
    return stream->endpoint.shut & NET_SHUT_WRITE &&
           (!stream->pcb || tcp_sndbuf(stream->pcb) == TCP_SND_BUF);
}

static unsigned stream_readiness(const struct endpoint *endpoint)
{
    const struct stream *stream = as_stream(endpoint);

    if (stream->state == STREAM_CONNECTED) {
        unsigned ready = stream->received.size ? POLLIN : 0;
        if (endpoint->shut & NET_SHUT_READ)
            ready = POLLIN | POLLRDHUP;
        if (!(endpoint->shut & NET_SHUT_WRITE))
            return ready | (stream_has_room(stream->pcb) ? POLLOUT : 0);
        return ready | POLLOUT | (endpoint->shut == SHUT_BOTH ? POLLHUP : 0) |
               (is_flushed(stream) ? NET_FLUSHED : 0) | (stream->cut_off ? NET_CUT_OFF : 0);
    }
    if (stream->state == STREAM_LISTENING)
        return NET_LISTENING | (stream->first_pending ? POLLIN : 0);
    if (stream->state == STREAM_FRESH)
        return POLLOUT | POLLHUP | (endpoint->error ? POLLIN : 0);
    return 0;
}

/* Runs before the pcb can reach TIME_WAIT, which takes the peer's FIN and its ACK of everything. */
__attribute__((noinline)) static void progress(struct stream *stream)
{
    if (stream->peer_finished && stream->pcb && is_flushed(stream))
        tcp_shutdown(give_up_pcb(stream), 1, 0);
    endpoint_changed(&stream->endpoint);
}

__attribute__((noinline)) static void on_peer_finished(struct stream *stream, struct tcp_pcb *pcb)
{
    /* Our own FIN usually follows at once, and can carry the ACK that lwIP is about to send. */
    if (pcb->state == CLOSE_WAIT) {
        tcp_clear_flags(pcb, TF_ACK_NOW);
        tcp_set_flags(pcb, TF_ACK_DELAY);
    }
    stream->peer_finished = true;
    stream->endpoint.shut |= NET_SHUT_READ;
    progress(stream);
}

static err_t on_received(void *argument, struct tcp_pcb *pcb, struct pbuf *chain,
                         err_t error __unused)
{
    struct stream *stream = argument;

    if (chain) {
        endpoint_arrived(&stream->endpoint);
        byte_queue_append(&stream->received, chain);
    } else {
        on_peer_finished(stream, pcb);
    }
    return ERR_OK;
}

static err_t on_acknowledged(void *argument, struct tcp_pcb *pcb, u16_t length __unused)
{
    struct stream *stream = argument;

    if (stream->endpoint.shut & NET_SHUT_WRITE)
        progress(stream);
    else if (stream_has_room(pcb))
        endpoint_gained(&stream->endpoint, POLLOUT);
    return ERR_OK;
}

static int why_ended(const struct stream *stream, err_t error)
{
    if (error == ERR_CLSD)
        return 0;
    if (error != ERR_RST)
        return ip4_route(&(ip4_addr_t){stream->peer.host}) ? ETIMEDOUT : ENETDOWN;
    if (stream->state == STREAM_CONNECTING)
        return ECONNREFUSED;
    return stream->peer_finished ? EPIPE : ECONNRESET;
}

/* lwIP has freed the pcb, or is about to. */
static void on_ended(void *argument, err_t error)
{
    struct stream *stream = argument;

    stream->pcb = NULL;
    if (stream->listener) {
        stream_leave_listener(stream);
        stream_close(&stream->endpoint, true);
        return;
    }
    stream->endpoint.error = why_ended(stream, error);
    if (stream->state == STREAM_CONNECTING) {
        stream->state = STREAM_FRESH;
        stream->local = stream->bound;
    } else {
        stream->endpoint.shut = SHUT_BOTH;
        stream->cut_off = stream->peer_finished ? 0 : (uint8_t)stream->endpoint.error;
    }
    endpoint_changed(&stream->endpoint);
}

void stream_apply_options(struct stream *stream)
{
    struct tcp_pcb *pcb = stream->pcb;

    if (!pcb)
        return;
    pcb->so_options = stream->endpoint.options;
    if (stream->state == STREAM_LISTENING) /* a listener's pcb is a shorter structure */
        return;
    stream->is_local = devices_local(&pcb->remote_ip);
    /* On a local device Nagle's rule saves nothing, and would wait for a delayed ACK. */
    if (stream->no_delay || stream->is_local)
        tcp_nagle_disable(pcb);
    else
        tcp_nagle_enable(pcb);
}

void stream_take_pcb(struct stream *stream, struct tcp_pcb *pcb)
{
    stream->pcb = pcb;
    tcp_arg(pcb, stream);
    tcp_recv(pcb, on_received);
    tcp_sent(pcb, on_acknowledged);
    tcp_err(pcb, on_ended);
    stream_apply_options(stream);
}

static int write_bytes(struct stream *stream, const void *bytes, size_t size)
{
    struct endpoint *endpoint = &stream->endpoint;
    struct tcp_pcb *pcb = stream->pcb;

    if (endpoint->error)
        return endpoint_take_error(endpoint);
    if (stream->state == STREAM_CONNECTING)
        return -EAGAIN;
    if (stream->state != STREAM_CONNECTED || endpoint->shut & NET_SHUT_WRITE)
        return -EPIPE;
    if (!size)
        return 0;

    /* A write is all or nothing, and lwIP's queue may hold fewer segments than its buffer. */
    for (size = LWIP_MIN(size, tcp_sndbuf(pcb)); size; size /= 2) {
        if (tcp_write(pcb, bytes, (u16_t)size, TCP_WRITE_FLAG_COPY) == ERR_OK) {
            tcp_output(pcb);
            return (int)size;
        }
    }
    return stream_has_room(pcb) ? -ENOBUFS : -EAGAIN;
}

__attribute__((noinline)) static int send_unpredicted(struct stream *stream, const void *bytes,
                                                      size_t size)
{
    int result = write_bytes(stream, bytes, size);

    endpoint_changed(&stream->endpoint);
    return result;
}

/* A stream that has had an error is shut, unless it never connected. */
__attribute__((always_inline)) inline int stream_send(struct stream *stream, const void *bytes,
                                                      size_t size)
{
    struct endpoint *endpoint = &stream->endpoint;

    if (stream->state != STREAM_CONNECTED || endpoint->shut & NET_SHUT_WRITE || !size ||
        !prediction_send(stream, bytes, size))
        return send_unpredicted(stream, bytes, size);
    if (!stream_has_room(stream->pcb))
        endpoint_lost(endpoint, POLLOUT);
    return (int)size;
}

/* Another call may have taken the error, but the reader must not think that it has every byte. */
static int report_cut_off(struct stream *stream)
{
    int error = stream->cut_off;

    stream->cut_off = 0;
    stream->endpoint.error = 0;
    return -error;
}

static int why_empty(struct stream *stream)
{
    struct endpoint *endpoint = &stream->endpoint;

    if (stream->peer_finished)
        return 0;
    if (stream->cut_off)
        return report_cut_off(stream);
    if (endpoint->error)
        return endpoint_take_error(endpoint);
    if (stream->state == STREAM_FRESH || stream->state == STREAM_LISTENING)
        return -ENOTCONN;
    return endpoint->shut & NET_SHUT_READ ? 0 : -EAGAIN;
}

__attribute__((noinline)) static int receive_nothing(struct stream *stream)
{
    int result = why_empty(stream);

    endpoint_changed(&stream->endpoint);
    return result;
}

__attribute__((always_inline)) inline int stream_receive(struct stream *stream,
                                                         struct ipc_request *into, bool peek)
{
    struct endpoint *endpoint = &stream->endpoint;

    if (!stream->received.size)
        return receive_nothing(stream);

    size_t length = byte_queue_read(&stream->received, into->payload, into->out_capacity, peek);
    into->out_length = length;
    if (!stream->received.size && !(endpoint->shut & NET_SHUT_READ))
        endpoint_lost(endpoint, POLLIN);
    if (!peek && stream->pcb)
        tcp_recved(stream->pcb, (u16_t)length);
    return (int)length;
}

static int stream_shutdown(struct endpoint *endpoint, unsigned how)
{
    struct stream *stream = as_stream(endpoint);

    if (stream->state == STREAM_LISTENING) {
        if (how & NET_SHUT_READ)
            stream_stop_listening(stream);
        return 0;
    }
    if (stream->state == STREAM_CONNECTING) {
        tcp_abort(stream->pcb);
        endpoint->error = ECONNRESET;
        return 0;
    }
    if (stream->state != STREAM_CONNECTED || !stream->pcb)
        return -ENOTCONN;
    if (how & ~endpoint->shut & NET_SHUT_WRITE) {
        err_t error = tcp_shutdown(stream->pcb, 0, 1);
        if (error != ERR_OK)
            return errno_from_lwip(error);
    }
    endpoint->shut |= how;
    progress(stream);
    return 0;
}

static int stream_name(struct endpoint *endpoint, bool peer, struct net_address *address)
{
    const struct stream *stream = as_stream(endpoint);

    if (peer && (stream->state != STREAM_CONNECTED || !stream->pcb))
        return -ENOTCONN;
    *address = peer ? stream->peer : stream->local;
    return 0;
}

static int stream_get_option(struct endpoint *endpoint, enum net_option option)
{
    const struct stream *stream = as_stream(endpoint);

    switch (option) {
    case NET_NO_DELAY:
        return stream->no_delay;
    case NET_SEND_BUFFER:
    case NET_RECEIVE_BUFFER:
        return NET_STREAM_BUFFER_BYTES;
    case NET_OWED_BYTES:
        if (stream->state == STREAM_LISTENING)
            return -EINVAL;
        return stream->pcb ? TCP_SND_BUF - tcp_sndbuf(stream->pcb) : 0;
    case NET_READABLE_BYTES:
        return stream->state == STREAM_LISTENING ? -EINVAL : (int)stream->received.size;
    default:
        return -ENOPROTOOPT;
    }
}

static int stream_set_option(struct endpoint *endpoint, enum net_option option, bool on)
{
    struct stream *stream = as_stream(endpoint);

    if (option == NET_NO_DELAY)
        stream->no_delay = on;
    stream_apply_options(stream);
    if (stream->state == STREAM_CONNECTED && stream->pcb)
        tcp_output(stream->pcb); /* what Nagle's rule was holding back */
    return 0;
}

const struct protocol stream_protocol = {
    .open = stream_open,
    .close = stream_close,
    .bind = stream_bind,
    .connect = stream_connect,
    .shutdown = stream_shutdown,
    .name = stream_name,
    .get_option = stream_get_option,
    .set_option = stream_set_option,
    .readiness = stream_readiness,
};
