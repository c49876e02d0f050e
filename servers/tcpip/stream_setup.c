/* How a stream comes by a connection: bind, connect, listen and accept. */
#include <lwip/priv/tcp_priv.h>

#include "device.h"
#include "remnant.h"
#include "stream.h"

/* A listener with a full backlog ignores a SYN. lwIP would wait 3 s to try again; RFC 6298, 1 s. */
#define FIRST_RETRY_MS 1000

/* With SO_REUSEADDR on both, lwIP would let a socket take over a port that another listens on. */
static bool is_listened_on(const ip_addr_t *host, uint16_t port)
{
    for (const struct tcp_pcb_listen *pcb = tcp_listen_pcbs.listen_pcbs; pcb; pcb = pcb->next) {
        if (pcb->local_port == port &&
            (ip4_addr_isany_val(*host) || ip4_addr_isany_val(pcb->local_ip) ||
             ip4_addr_cmp(host, &pcb->local_ip)))
            return true;
    }
    return false;
}

/* Gives the stream a pcb, bound to `address` if that is present. */
static int make_pcb(struct stream *stream, struct net_address address)
{
    struct tcp_pcb *pcb = tcp_new();
    if (!pcb)
        return -ENOBUFS;

    if (address.present) {
        ip_addr_t host = {address.host};
        uint16_t port = lwip_ntohs(address.port);
        pcb->so_options = stream->endpoint.options;
        if (is_listened_on(&host, port) || tcp_bind(pcb, &host, port) != ERR_OK) {
            tcp_close(pcb);
            return -EADDRINUSE;
        }
        stream->bound = stream->local = address_from_lwip(&pcb->local_ip, pcb->local_port);
    }
    stream_take_pcb(stream, pcb);
    return 0;
}

int stream_bind(struct endpoint *endpoint, struct net_address address)
{
    struct stream *stream = as_stream(endpoint);

    if (stream->state != STREAM_FRESH || stream->bound.present)
        return -EINVAL;
    return make_pcb(stream, address);
}

static err_t on_connected(void *argument, struct tcp_pcb *pcb __unused, err_t error __unused)
{
    struct stream *stream = argument;

    stream->state = STREAM_CONNECTED;
    endpoint_changed(&stream->endpoint);
    return ERR_OK;
}

int stream_connect(struct endpoint *endpoint, struct net_address address)
{
    struct stream *stream = as_stream(endpoint);
    ip_addr_t host = {address.host};

    if (!address.present)
        return -EAFNOSUPPORT;
    if (stream->state != STREAM_FRESH)
        return stream->state == STREAM_CONNECTING ? -EALREADY : -EISCONN;
    if (endpoint->error)
        return endpoint_take_error(endpoint);
    devices_check(&host);
    int error = devices_reach(&host);
    if (!error && remnants_are_crowded && !devices_local(&host))
        error = -ENOBUFS;
    if (!error && !stream->pcb)
        error = make_pcb(stream, stream->bound);
    if (error)
        return error;

    struct tcp_pcb *pcb = stream->pcb;
    pcb->rto = FIRST_RETRY_MS / TCP_SLOW_INTERVAL;
    err_t verdict = tcp_connect(pcb, &host, lwip_ntohs(address.port), on_connected);
    if (verdict != ERR_OK) {
        /* lwIP may have half changed the pcb. The next attempt makes another. */
        stream->pcb = NULL;
        tcp_close(pcb);
        return verdict == ERR_MEM ? -ENOBUFS : -EADDRNOTAVAIL;
    }
    stream->state = STREAM_CONNECTING;
    stream->local = address_from_lwip(&pcb->local_ip, pcb->local_port);
    stream->peer = address;
    stream_apply_options(stream);
    return -EINPROGRESS;
}

static err_t on_incoming(void *argument, struct tcp_pcb *pcb, err_t error __unused)
{
    struct stream *listener = argument;
    struct stream *stream = pcb ? as_stream(stream_protocol.open()) : NULL;

    if (!stream)
        return ERR_MEM;
    stream->state = STREAM_CONNECTED;
    stream->endpoint.options = listener->endpoint.options;
    stream->no_delay = listener->no_delay;
    stream->local = address_from_lwip(&pcb->local_ip, pcb->local_port);
    stream->peer = address_from_lwip(&pcb->remote_ip, pcb->remote_port);
    stream_take_pcb(stream, pcb);
    tcp_backlog_delayed(pcb);

    stream->listener = listener;
    if (listener->first_pending)
        listener->last_pending->next_pending = stream;
    else
        listener->first_pending = stream;
    listener->last_pending = stream;
    endpoint_arrived(&listener->endpoint);
    return ERR_OK;
}

void stream_leave_listener(struct stream *stream)
{
    struct stream *listener = stream->listener;
    struct stream *previous = NULL;
    struct stream **link = &listener->first_pending;

    while (*link != stream) {
        previous = *link;
        link = &previous->next_pending;
    }
    *link = stream->next_pending;
    if (listener->last_pending == stream)
        listener->last_pending = previous;
    stream->listener = NULL;
    endpoint_changed(&listener->endpoint);
}

int stream_listen(struct endpoint *endpoint, uint32_t backlog)
{
    struct stream *stream = as_stream(endpoint);

    if (!backlog || backlog > NET_BACKLOG_MAX)
        return -EINVAL;
    if (stream->state == STREAM_LISTENING) {
        tcp_backlog_set(stream->pcb, (u8_t)backlog);
        return 0;
    }
    if (stream->state != STREAM_FRESH)
        return -EINVAL;
    if (!stream->pcb) {
        struct net_address address = stream->bound;
        address.present = 1;
        int error = make_pcb(stream, address);
        if (error)
            return error;
    }
    if (is_listened_on(&stream->pcb->local_ip, stream->pcb->local_port))
        return -EADDRINUSE;

    err_t verdict;
    struct tcp_pcb *pcb = tcp_listen_with_backlog_and_err(stream->pcb, (u8_t)backlog, &verdict);
    if (!pcb)
        return errno_from_lwip(verdict);
    stream->pcb = pcb;
    stream->state = STREAM_LISTENING;
    endpoint->error = 0;
    tcp_accept(pcb, on_incoming);
    return 0;
}

int stream_accept(struct endpoint *endpoint, uint32_t handle, struct net_address *peer)
{
    struct stream *listener = as_stream(endpoint);
    struct stream *stream = listener->first_pending;

    if (listener->state != STREAM_LISTENING || !endpoint_handle_is_free(handle))
        return -EINVAL;
    if (!stream)
        return -EAGAIN;
    stream_leave_listener(stream);
    tcp_backlog_accepted(stream->pcb);
    endpoint_install(&stream->endpoint, handle);
    *peer = stream->peer;
    return 0;
}

void stream_stop_listening(struct stream *listener)
{
    while (listener->first_pending) {
        struct stream *stream = listener->first_pending;
        stream_leave_listener(stream);
        stream_protocol.close(&stream->endpoint, true);
    }
    tcp_close(listener->pcb);
    listener->pcb = NULL;
    listener->state = STREAM_FRESH;
}
