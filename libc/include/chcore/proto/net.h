/* What the interfaces of the socket and tcpip servers have in common. */
#pragma once

#include <poll.h>
#include <stdint.h>

/* A listener counts as one socket, plus one for each place in its backlog. */
#define NET_SOCKETS_MAX 4096
#define NET_SOCKETS_PER_PROCESS 1280
#define NET_BACKLOG_MAX 255

#define NET_STREAM_BUFFER_BYTES 64000 /* of a connection, in each direction */
#define NET_DATAGRAM_MAX 65507
#define NET_DATAGRAM_BUFFER_BYTES 131072

/* `host` and `port` are in the network's byte order. */
struct net_address {
    uint32_t host;
    uint16_t port;
    uint16_t present; /* 0: no address */
};

enum net_type {
    NET_STREAM,
    NET_DATAGRAM,
    NET_TYPE_COUNT,
};

/* A socket's readiness is POLLIN, POLLOUT, POLLERR, POLLHUP and POLLRDHUP, and these. */
enum {
    NET_LISTENING = 1 << 8,
    NET_FLUSHED = 1 << 9,  /* shut for writing, with nothing left for the peer to acknowledge */
    NET_CUT_OFF = 1 << 10, /* bytes may be missing at the end, and no receive has said so yet */
    NET_CHANGED = 1 << 11, /* only in an event, and in every one */
    NET_ARRIVED = 1 << 12, /* only in an event: input has come since the last one */
};

enum {
    NET_SHUT_READ = 1 << 0,
    NET_SHUT_WRITE = 1 << 1,
};

enum net_option {
    NET_REUSE_ADDRESS,
    NET_KEEP_ALIVE,
    NET_BROADCAST,
    NET_NO_DELAY,
    NET_SEND_BUFFER,     /* fixed: a new value is ignored */
    NET_RECEIVE_BUFFER,  /* likewise */
    NET_PENDING_ERROR,   /* read-only, and reading clears it */
    NET_READABLE_BYTES,  /* read-only */
    NET_SEND_TIMEOUT,    /* nanoseconds; 0 for none */
    NET_RECEIVE_TIMEOUT, /* likewise */
    NET_LINGER,          /* seconds; NET_LINGER_OFF for none */
    NET_IS_LISTENING,    /* read-only */
    NET_OWED_BYTES,      /* read-only: sent, and not yet acknowledged by the peer */
    NET_PEER_PROCESS,    /* read-only, and only of a Unix-domain socket */
    NET_OPTION_COUNT,
};

#define NET_LINGER_OFF (-1)

/*
 * O_NONBLOCK. A client keeps it for itself and sends it with each call, until it shares the file.
 * From then on the server keeps it for all who share it.
 */
enum net_waiting {
    NET_WAITING_ON,
    NET_WAITING_OFF,
    NET_WAITING_UNCHANGED,
};

/* Small enough for registers. Each call says what `argument` is, and whether it takes `address`. */
struct net_request {
    uint32_t handle;
    uint32_t argument;
    struct net_address address;
};

struct net_setting {
    uint32_t handle;
    uint32_t option;
    int64_t value;
};
