/*
 * Unix-domain sockets. local.c makes and connects them, local_transfer.c carries their messages,
 * and local_option.c has their options.
 *
 * A sender puts its message straight into the receiver's queue. A listener's queue has a message
 * for each connection, whose one right is the socket that accept will give.
 */
#pragma once

#include <sys/queue.h>

#include "message.h"

enum local_state {
    LOCAL_FRESH,
    LOCAL_LISTENING,
    LOCAL_CONNECTED, /* it stays so when its peer has gone */
};

struct local_options {
    uint64_t send_timeout;
    uint64_t receive_timeout;
    int64_t linger;
    uint32_t switches; /* a bit for each net_option that is only on or off */
};

struct local {
    struct end end;
    enum local_type type;
    enum local_state state;
    unsigned shut; /* NET_SHUT_ flags */
    int error;     /* positive; goes to the next operation that looks */
    struct local_options options;
    uint32_t pid; /* of the process that made it, or made it listen */
    uint32_t peer_pid;
    bool is_unaccepted;

    struct local *peer;
    LIST_HEAD(, local) senders; /* the sockets whose peer this is */
    LIST_ENTRY(local) as_sender;

    struct local_address address;
    struct local_name peer_name;
    bool is_found; /* by its address. An accepted socket only has its listener's name */
    LIST_ENTRY(local) as_found;

    struct message *first;
    struct message *last;
    size_t cost; /* of the queue */
    size_t unread;
    uint32_t messages;
    uint32_t backlog;
};

/* For those who wait for room in a socket that is not their peer. */
extern struct event local_room;

/* Finds the caller's socket: 0, -EBADF or -ENOTSOCK. `hold` may be NULL. */
long local_use(badge_t badge, uint32_t handle, struct local **socket, struct hold **hold);

/* Finds the socket that `from` may send or connect to at an address. */
long local_find(const struct local *from, const struct local_address *address,
                struct local **socket);

/* A call on a socket that may have to wait. */
struct local_call {
    badge_t badge;
    uint32_t handle;
    deadline_t deadline;
    struct local *socket;
    struct hold *hold;
};

/* Finds the socket as local_use does, and when a call with these PIPE_ flags stops waiting. */
long local_begin(struct local_call *call, badge_t badge, uint32_t handle, uint32_t flags,
                 bool sends);

/*
 * Whether to try again after a try that gave `*result`. For EAGAIN it waits on `event` first, and
 * finds the socket anew. If that fails, `*result` says why.
 */
bool local_retries(struct local_call *call, struct event *event, long *result);

/* Whether the queue is short enough to wake its senders for. Any message fits it then. */
static inline bool local_has_room(const struct local *socket)
{
    return socket->cost <= LOCAL_BUFFER_BYTES / 4;
}

void local_enqueue(struct local *socket, struct message *message);

/* Frees the first message. Call local_made_room when done. */
void local_dequeue(struct local *socket);
void local_made_room(struct local *socket);

/* The pending error, negated and cleared; or 0. */
int local_take_error(struct local *socket);
