/*
 * The pipe server's protocol. It keeps what joins processes on one machine: pipes, eventfd's
 * counters and Unix-domain sockets. Each is an `end`, or in the case of a pipe two.
 *
 * A handle is one client's hold on one end, and works only for that client (EBADF). An end is
 * closed when its last holder has closed it or died. Readiness is only ever posted on a board.
 */
#pragma once

#include <chcore/board.h>
#include <chcore/fd.h>
#include <chcore/interface.h>
#include <chcore/proto/net.h>

#define PIPE_SERVER "pipe"
#define PIPE_CAPACITY 0x10000
#define PIPE_HANDLES_PER_CLIENT 256 /* to ends of pipes */
#define PIPE_HOLDS_PER_CLIENT 1280  /* to ends of any kind */

#define LOCAL_BUFFER_BYTES 0x20000 /* what a socket holds for its reader, with the bookkeeping */
#define LOCAL_MESSAGE_MAX 0x10000
#define LOCAL_RIGHTS_MAX 253 /* descriptors of one message */
#define LOCAL_NAME_BYTES 108

/* What lets another process hold the same end, for as long as the handle stays open. */
struct pipe_ticket {
    uint64_t handle;
    uint64_t secret;
};

struct pipe_pair {
    struct pipe_ticket reading;
    struct pipe_ticket writing;
};

struct pipe_request {
    uint32_t handle;
    uint32_t argument;
};

enum {
    PIPE_DONT_WAIT = 1 << 0,
    PIPE_PEEK = 1 << 1,
    PIPE_CONTINUE = 1 << 2, /* the rest of a receive: an error gives 0, and stays for the next */
};

struct pipe_status {
    uint64_t device; /* of a named pipe's node, or else 0 */
    uint64_t serial; /* the same for both ends of a pipe; a named one has its node's number */
    uint64_t pending;
};

enum pipe_side {
    PIPE_READER,
    PIPE_WRITER,
    PIPE_BOTH, /* only of a named pipe */
    PIPE_SIDE_COUNT,
};

/* The mark tells a node from an earlier one of the same number, whose pipe may still be open. */
struct pipe_node {
    uint64_t device;
    uint64_t inode;
    uint64_t mark;
};

struct pipe_opening {
    struct pipe_node node;
    uint32_t side;
    uint32_t flags;
};

struct pipe_counter {
    uint32_t value;
    uint32_t is_semaphore;
};

enum local_type {
    LOCAL_STREAM,
    LOCAL_DATAGRAM,
    LOCAL_PACKETS, /* a connection that keeps the bounds of its messages */
    LOCAL_TYPE_COUNT,
};

/* The bytes of `sun_path`. None is no name, and one that starts with NUL is in no file system. */
struct local_name {
    uint32_t length;
    char bytes[LOCAL_NAME_BYTES];
};

/* A socket whose name is a path is known by its node, whatever path leads there. */
struct local_address {
    uint64_t device;
    uint64_t inode;
    struct local_name name;
};

struct local_request {
    uint32_t handle;
    uint16_t flags;
    uint16_t rights;
    struct local_address address;
};

struct local_receive {
    uint32_t handle;
    uint16_t flags;
    uint16_t rights; /* the most to take */
};

#define LOCAL_NO_HANDLE UINT32_MAX

/* The receiver of a descriptor imports it, and then closes the handle that kept it open. */
struct local_right {
    struct fd_description description;
    uint32_t handle;
};

struct local_received {
    uint32_t whole_size; /* of a message, even if it did not fit */
    uint16_t rights;
    uint16_t lost_rights; /* some did not fit, or could not be kept */
    struct local_name from;
};

struct local_accepted {
    struct pipe_ticket ticket;
    struct local_name peer;
};

/*
 * create      makes a pipe
 * share       gives a handle of the caller's own for a ticket
 * read        of a pipe or a counter. argument: PIPE_DONT_WAIT
 * write       likewise. It takes what fits, and all or nothing of up to PIPE_BUF bytes
 * board       see <chcore/board.h>
 * open        gives a handle to the pipe that a node names, making the pipe if need be
 * counter     makes one
 * socket      argument: a local_type
 * pair        likewise, and makes two that are connected
 * bind        without a name, it makes one up
 * listen      argument: the backlog
 * connect     without a name, a datagram socket forgets its peer
 * accept      argument: PIPE_DONT_WAIT
 * send        the payload is `rights` of struct local_right, and then the bytes. Gives those taken
 * receive     the payload has room for `rights` likewise, and then the bytes. Gives how many
 * shutdown    argument: NET_SHUT_ flags
 * name        argument: 0 for the socket's own name, 1 for its peer's
 * waiting     argument: a net_waiting. Gives the one that is now in force
 */
#define PIPE_CALLS(CALL)                                             \
    CALL(pipe, create, struct ipc_none, struct pipe_pair)            \
    CALL(pipe, share, struct pipe_ticket, struct pipe_ticket)        \
    CALL(pipe, close, struct pipe_request, struct ipc_none)          \
    CALL(pipe, read, struct pipe_request, struct ipc_none)           \
    CALL(pipe, write, struct pipe_request, struct ipc_none)          \
    CALL(pipe, status, struct pipe_request, struct pipe_status)      \
    CALL(pipe, board, struct board_offer, struct ipc_none)           \
    CALL(pipe, open, struct pipe_opening, struct pipe_ticket)        \
    CALL(pipe, counter, struct pipe_counter, struct pipe_ticket)     \
    CALL(pipe, socket, struct pipe_request, struct pipe_ticket)      \
    CALL(pipe, pair, struct pipe_request, struct pipe_pair)          \
    CALL(pipe, bind, struct local_request, struct ipc_none)          \
    CALL(pipe, listen, struct pipe_request, struct ipc_none)         \
    CALL(pipe, connect, struct local_request, struct ipc_none)       \
    CALL(pipe, accept, struct pipe_request, struct local_accepted)   \
    CALL(pipe, send, struct local_request, struct ipc_none)          \
    CALL(pipe, receive, struct local_receive, struct local_received) \
    CALL(pipe, shutdown, struct pipe_request, struct ipc_none)       \
    CALL(pipe, name, struct pipe_request, struct local_name)         \
    CALL(pipe, get_option, struct net_setting, struct net_setting)   \
    CALL(pipe, set_option, struct net_setting, struct ipc_none)      \
    CALL(pipe, waiting, struct pipe_request, struct ipc_none)

IPC_INTERFACE(pipe, PIPE_CALLS)
