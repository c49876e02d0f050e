/*
 * TCP endpoints: stream.c carries data on a connection, and stream_setup.c gets one.
 *
 * lwIP frees a pcb when it sees fit, and in TIME_WAIT without telling. So a stream gives its pcb up
 * as soon as the connection is over, and keeps for itself whatever may be asked for afterwards.
 */
#pragma once

#include <lwip/tcp.h>

#include "byte_queue.h"
#include "endpoint.h"

enum stream_state {
    STREAM_FRESH, /* has a pcb only if bound; a failed connect leads back here */
    STREAM_LISTENING,
    STREAM_CONNECTING,
    STREAM_CONNECTED, /* for good, even after the pcb has gone */
};

struct stream {
    struct endpoint endpoint;
    struct tcp_pcb *pcb;
    enum stream_state state;
    bool no_delay;
    bool is_local; /* the peer is reached through a NETDEV_LOCAL device */
    bool peer_finished;
    uint8_t cut_off; /* why the peer's bytes stopped short, until a receive has reported it */
    struct net_address bound; /* as bind left it, for each new pcb */
    struct net_address local;
    struct net_address peer;
    struct byte_queue received;

    struct stream *first_pending; /* of a listener: connections to accept, oldest first */
    struct stream *last_pending;
    struct stream *listener; /* of such a connection */
    struct stream *next_pending;
};

extern const struct protocol stream_protocol;

static inline struct stream *as_stream(const struct endpoint *endpoint)
{
    return (struct stream *)endpoint;
}

/* Worth waking a writer for: a third of the buffer, as on Linux. */
static inline bool stream_has_room(const struct tcp_pcb *pcb)
{
    return tcp_sndbuf(pcb) >= TCP_SND_BUF / 3 && tcp_sndqueuelen(pcb) < TCP_SND_QUEUELEN / 2;
}

/* stream.c. The first two report the changes of readiness that they cause. */
int stream_send(struct stream *stream, const void *bytes, size_t size);
int stream_receive(struct stream *stream, struct ipc_request *into, bool peek);

void stream_take_pcb(struct stream *stream, struct tcp_pcb *pcb);
void stream_apply_options(struct stream *stream);

/* stream_setup.c */
int stream_bind(struct endpoint *endpoint, struct net_address address);
int stream_connect(struct endpoint *endpoint, struct net_address address);
int stream_listen(struct endpoint *endpoint, uint32_t backlog);
int stream_accept(struct endpoint *endpoint, uint32_t handle, struct net_address *peer);
/* Resets the connections that were not accepted, and leaves the stream fresh. */
void stream_stop_listening(struct stream *listener);
void stream_leave_listener(struct stream *stream);
