/*
 * Who owns which socket, and how many each process may have. Everything in this server runs under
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
    uint32_t armed_polls;
};

/* A connection to this server. */
struct client {
    struct account *account; /* NULL until it first needs one */
    struct waiter *waiters;
    uint32_t sockets;      /* that can hold buffers, and which it must pay for */
    uint32_t paid_sockets; /* that it has been charged for */
};

struct socket_options {
    uint64_t send_timeout;
    uint64_t receive_timeout;
    int32_t linger;
};

struct socket {
    struct client *owner; /* NULL when free */
    uint32_t handle;      /* a generation above its index, so that an old handle stays invalid */
    uint16_t ready;       /* as the stack last reported it */
    uint16_t backlog;     /* places charged to the account */
    uint16_t paid_places; /* and those of them that count among its owner's sockets */
    uint8_t type;
    bool lost; /* the stack that held its other half has died */
    struct socket_options options;
    struct socket *next_free;
} __attribute__((aligned(64))); /* a cache line, and found by a shift */

extern struct client clients[MAX_ENDPOINTS];
extern struct socket sockets[NET_SOCKETS_MAX];

/* A badge's endpoint is not reused before client_forget, so it stands for the badge. */
static inline struct client *client_of(badge_t badge)
{
    return &clients[badge_endpoint(badge)];
}

struct account *account_of(badge_t badge);

/* For a client that has gone, once its sockets and waiters have. */
void client_forget(struct client *client);

/* The socket's handle in the stack. */
static inline uint32_t socket_index(const struct socket *socket)
{
    return socket->handle % NET_SOCKETS_MAX;
}

/* NULL unless `client` owns `handle`. */
static inline struct socket *socket_find(const struct client *client, uint32_t handle)
{
    struct socket *socket = &sockets[handle % NET_SOCKETS_MAX];
    return socket->owner == client && socket->handle == handle ? socket : NULL;
}

/* Like socket_find, for a socket that must still work: 0, -EBADF or -ENETDOWN. */
static inline int socket_use(badge_t badge, uint32_t handle, struct socket **socket)
{
    *socket = socket_find(client_of(badge), handle);
    if (!*socket)
        return -EBADF;
    return (*socket)->lost ? -ENETDOWN : 0;
}

/* Every socket that has ever been in use is below this. */
struct socket *sockets_end(void);

/* 0, -EMFILE, -ENFILE or -ENOBUFS. */
int socket_allocate(badge_t badge, enum net_type type, struct socket **socket);
void socket_free(struct socket *socket);

/* The largest backlog that the limits leave this socket; then charging it for one. */
uint32_t socket_backlog_allowed(const struct socket *socket);
void socket_charge_backlog(struct socket *socket, uint32_t backlog);
