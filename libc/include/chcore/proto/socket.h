/*
 * The socket server's interface, which libc's BSD sockets are built on. A handle works only on the
 * connection that it was given to (EBADF), and is closed when that connection goes. A socket lasts
 * until its last handle is closed. A call that would
 * wait for longer than the socket's time-out gives EAGAIN. ENETDOWN: the stack died under it.
 */
#pragma once

#include <chcore/board.h>
#include <chcore/interface.h>
#include <chcore/proto/net.h>

#define SOCKET_SERVICE "socket"

#define SOCKET_POLL_MAX 1024 /* entries of one poll */

enum {
    SOCKET_DONT_WAIT = 1 << 0,
    SOCKET_PEEK = 1 << 1,
    SOCKET_WAIT_ALL = 1 << 2,
    /* The rest of a SOCKET_WAIT_ALL receive: an error gives 0, and is left for the next call. */
    SOCKET_CONTINUE = 1 << 3,
};

struct socket_poll_entry {
    uint32_t handle;
    uint16_t events;
    uint16_t revents;
};

struct socket_poll {
    deadline_t deadline;
};

/* What lets another process hold the same socket, for as long as the handle stays open. */
struct socket_ticket {
    uint64_t handle;
    uint64_t secret;
};

struct socket_value {
    int64_t value;
};

struct socket_received {
    struct net_address from;
    uint32_t whole_size; /* of a datagram, even if it did not fit */
};

/*
 * open        argument: a net_type. Gives a handle. EMFILE, ENFILE: over a limit in net.h
 * listen      argument: the backlog, which is cut to what the limits leave
 * accept      argument: SOCKET_DONT_WAIT. Gives a handle, and the peer's address
 * connect     argument: SOCKET_DONT_WAIT. Without an address, a datagram socket forgets its peer
 * send        argument: SOCKET_DONT_WAIT; an address for a datagram. Gives the bytes taken
 * receive     argument: any SOCKET_ flags. Gives the bytes in the payload
 * shutdown    argument: NET_SHUT_ flags
 * name        argument: 0 for the socket's own address, 1 for its peer's
 * poll        the payload is socket_poll_entry[], both ways. Gives how many are ready
 * board       see <chcore/board.h>
 * share       gives the handle's ticket
 * adopt       gives a handle of the caller's own for a ticket. It counts as a socket of the
 *             caller's
 * waiting     argument: a net_waiting. Gives the one that is now in force
 */
#define SOCKET_CALLS(CALL)                                            \
    CALL(socket, open, struct net_request, struct ipc_none)           \
    CALL(socket, close, struct net_request, struct ipc_none)          \
    CALL(socket, bind, struct net_request, struct ipc_none)           \
    CALL(socket, listen, struct net_request, struct ipc_none)         \
    CALL(socket, accept, struct net_request, struct net_address)      \
    CALL(socket, connect, struct net_request, struct ipc_none)        \
    CALL(socket, send, struct net_request, struct ipc_none)           \
    CALL(socket, receive, struct net_request, struct socket_received) \
    CALL(socket, shutdown, struct net_request, struct ipc_none)       \
    CALL(socket, name, struct net_request, struct net_address)        \
    CALL(socket, get_option, struct net_setting, struct socket_value) \
    CALL(socket, set_option, struct net_setting, struct ipc_none)     \
    CALL(socket, poll, struct socket_poll, struct ipc_none)           \
    CALL(socket, board, struct board_offer, struct ipc_none)          \
    CALL(socket, share, struct net_request, struct socket_ticket)     \
    CALL(socket, adopt, struct socket_ticket, struct ipc_none)        \
    CALL(socket, waiting, struct net_request, struct ipc_none)
IPC_INTERFACE(socket, SOCKET_CALLS)
