/*
 * Waiting for sockets to become ready. A blocked call waits on its socket's list, a poll on its
 * client's, and a client with a board outside this server. Only a change that they asked for wakes
 * them.
 */
#pragma once

#include "table.h"

#define READY_ALWAYS (POLLERR | POLLHUP) /* reported whether asked for or not */
#define READY_ALL 0xffff

/* Wakes the calls that block on the socket for any of `news`. */
void socket_wake_calls(struct socket *socket, unsigned news);

/* Wakes those and the polls, and posts the socket's readiness on its holders' boards. */
void socket_wake(struct socket *socket, unsigned news);

/* Takes in an event of the stack's. Most sockets have one holder, and no call that waits. */
static inline void socket_set_ready(struct socket *socket, unsigned event)
{
    unsigned news = event & ~socket->ready & ~(NET_CHANGED | NET_ARRIVED);
    const struct hold *hold = socket->holds;

    socket->ready = (uint16_t)event;
    if (event & NET_ARRIVED)
        news |= event & POLLIN;
    if (socket->waiters || hold->owner->polls || hold->next)
        socket_wake(socket, news);
    else if (hold->owner->tie.board)
        board_post(&hold->owner->tie, hold->handle, event, news);
}

/*
 * The slow half of socket_await. It also gives 0 if it wakes to a `*served` that is not 0, whatever
 * else has happened, since those bytes have left the stream. The socket may then be somebody
 * else's.
 */
int socket_block(struct socket *socket, uint16_t wanted, deadline_t deadline, const size_t *served);

/*
 * Gives 0 once the socket has any of `wanted`; EAGAIN at the deadline; EINTR; ECANCELED; or what
 * socket_use would now give. After a failure the socket may be somebody else's.
 */
static inline int socket_await(struct socket *socket, uint16_t wanted, deadline_t deadline)
{
    if (socket->ready & wanted)
        return 0;
    return deadline == DEADLINE_NOW ? -EAGAIN : socket_block(socket, wanted, deadline, NULL);
}

static inline bool call_may_wait(const struct socket *socket, uint32_t flags)
{
    return !(flags & SOCKET_DONT_WAIT) && !socket->never_waits;
}

/* When a call with these SOCKET_ flags, on a socket with this time-out, stops waiting. */
static inline deadline_t call_deadline(const struct socket *socket, uint32_t flags,
                                       uint64_t timeout)
{
    if (!call_may_wait(socket, flags))
        return DEADLINE_NOW;
    return timeout ? deadline_after(timeout) : DEADLINE_NEVER;
}
