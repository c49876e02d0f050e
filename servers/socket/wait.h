/*
 * Waiting for sockets to become ready. A blocked call and a poll wait in the same way, on their
 * client's list, and only a change that they asked for wakes them.
 */
#pragma once

#include "table.h"

#define READY_ALWAYS (POLLERR | POLLHUP) /* reported whether asked for or not */
#define READY_ALL 0xffff

/* The slow half of socket_set_ready. */
void socket_wake(const struct socket *socket, uint16_t gained);

/* Records the socket's readiness, and wakes whoever waits for any that is new. */
static inline void socket_set_ready(struct socket *socket, uint16_t ready)
{
    uint16_t gained = ready & ~socket->ready;

    socket->ready = ready;
    if (gained)
        socket_wake(socket, gained);
}

/*
 * The slow half of socket_await. It also gives 0 if it wakes to a `*served` that is not 0, whatever
 * else has happened, since those bytes have left the stream. The socket may then be somebody
 * else's.
 */
int socket_block(struct socket *socket, uint16_t wanted, deadline_t deadline, const size_t *served);

/*
 * Gives 0 once the socket has any of `wanted`; EAGAIN at the deadline; ECANCELED; or what
 * socket_use would now give. After a failure the socket may be somebody else's.
 */
static inline int socket_await(struct socket *socket, uint16_t wanted, deadline_t deadline)
{
    if (socket->ready & wanted)
        return 0;
    return deadline == DEADLINE_NOW ? -EAGAIN : socket_block(socket, wanted, deadline, NULL);
}

/* When a call with these SOCKET_ flags, on a socket with this time-out, stops waiting. */
static inline deadline_t call_deadline(uint32_t flags, uint64_t timeout)
{
    if (flags & SOCKET_DONT_WAIT)
        return DEADLINE_NOW;
    return timeout ? deadline_after(timeout) : DEADLINE_NEVER;
}

/* Drops the armed polls of a client that has gone. */
void waiters_forget(struct client *client);
