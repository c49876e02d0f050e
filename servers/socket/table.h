/*
 * Who holds which socket, and how many each process may have. Everything in this server runs under
 * `server_lock`, calls to the stack included, so that readiness is learnt in the order it changed.
 * A wait lets go of the lock: look a handle up again afterwards.
 */
#pragma once

#include <chcore/lock.h>
#include <chcore/proto/socket.h>

extern struct lock server_lock;

/* A process's share, over all its connections to this server. */
struct account {
    uint32_t pid;
    uint32_t clients;
    uint32_t sockets;
};

/* A connection to this server. */
struct client {
    struct account *account; /* NULL until it first needs one */
    struct waiter *polls;
    uint32_t sockets;      /* that can hold buffers, and which it must pay for */
    uint32_t paid_sockets; /* that it has been charged for */
    struct board_tie tie;
} __attribute__((aligned(256))); /* found by a shift */

struct socket_timeouts {
    uint64_t send;
    uint64_t receive;
};

/* One client's handle to a socket. Any holder may be the last, so each pays for the whole. */
struct hold {
    struct client *owner; /* NULL when free */
    struct socket *socket;
    struct hold *next;    /* of the socket, or of the free ones */
    uint32_t handle;      /* a generation above its index, so that an old handle stays invalid */
    uint16_t backlog;     /* places charged to the account */
    uint16_t paid_places; /* and those of them that count among its owner's sockets */
};

struct socket {
    struct hold *holds; /* NULL when free */
    uint32_t life;      /* changes when the socket is destroyed */
    uint16_t index;     /* its handle in the stack */
    uint16_t ready;     /* as the stack last reported it */
    uint8_t type;
    bool lost;        /* the stack that held its other half has died */
    bool never_waits; /* O_NONBLOCK, once the socket is shared */
    int32_t linger;
    struct socket_timeouts timeouts;
    struct waiter *waiters; /* the calls that block on this socket alone */
    union {
        uint64_t secret; /* 0 until it is first shared */
        struct socket *next_free;
    };
} __attribute__((aligned(64))); /* a cache line, and found by a shift */

extern struct account accounts[MAX_ENDPOINTS];
extern struct client clients[MAX_ENDPOINTS];
extern struct socket sockets[NET_SOCKETS_MAX];
extern struct hold holds[NET_SOCKETS_MAX];

_Static_assert(NET_SOCKETS_MAX == BOARD_SLOTS, "no two handles have the same slot");

/* A badge's endpoint is not reused before client_forget, so it stands for the badge. */
static inline struct client *client_of(badge_t badge)
{
    return &clients[badge_endpoint(badge)];
}

struct account *account_of(badge_t badge);

/* For a client that has gone, once its holds have. */
void client_forget(struct client *client);

/* The socket's handle in the stack. */
static inline uint32_t socket_index(const struct socket *socket)
{
    return socket->index;
}

/* NULL unless `client` owns `handle`. */
static inline struct hold *hold_find(const struct client *client, uint32_t handle)
{
    struct hold *hold = &holds[handle % NET_SOCKETS_MAX];
    return hold->owner == client && hold->handle == handle ? hold : NULL;
}

/* Finds a socket that must still work: 0, -EBADF or -ENETDOWN. */
static inline int socket_use(badge_t badge, uint32_t handle, struct socket **socket)
{
    const struct hold *hold = hold_find(client_of(badge), handle);

    if (!hold)
        return -EBADF;
    *socket = hold->socket;
    return (*socket)->lost ? -ENETDOWN : 0;
}

/* Every socket, and every hold, that has ever been in use is below these. */
struct socket *sockets_end(void);
struct hold *holds_end(void);

/* Gives a hold on `socket`, or on a new one of `type`: 0, -EMFILE, -ENFILE or -ENOBUFS. */
int hold_add(badge_t badge, struct socket *socket, struct hold **hold);
int hold_new_socket(badge_t badge, enum net_type type, struct hold **hold);

/* For a hold whose owner has a board. */
void hold_start_posting(const struct hold *hold);

/* Frees the hold, and its socket if it was the last. The stack is not told. */
void hold_free(struct hold *hold);

/* The largest backlog that the limits leave this holder; then charging it for one. */
uint32_t hold_backlog_allowed(const struct hold *hold);
void hold_charge_backlog(struct hold *hold, uint32_t backlog);
