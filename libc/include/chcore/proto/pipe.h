/*
 * The pipe server's protocol. A handle is one client's hold on one end of a pipe, and works only
 * for that client. An end is closed when its last holder has closed it or died.
 */
#pragma once

#include <chcore/interface.h>

#define PIPE_SERVER "pipe"
#define PIPE_CAPACITY 0x10000
#define PIPE_HANDLES_PER_CLIENT 256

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
    uint32_t nonblocking;
};

struct pipe_status {
    uint64_t serial; /* the same for both ends */
    uint64_t pending;
};

struct pipe_interest {
    uint32_t handle;
    int16_t events;
    int16_t revents;
};

struct pipe_poll {
    deadline_t deadline;
    uint32_t arm; /* if nothing is ready, notify the capability at position 0 at the next change */
};

/*
 * `write` takes what fits, and all or nothing of up to PIPE_BUF bytes. `poll` carries an array of
 * struct pipe_interest both ways, and gives how many are ready.
 */
#define PIPE_CALLS(CALL)                                        \
    CALL(pipe, create, struct ipc_none, struct pipe_pair)       \
    CALL(pipe, share, struct pipe_ticket, struct pipe_ticket)   \
    CALL(pipe, close, struct pipe_request, struct ipc_none)     \
    CALL(pipe, read, struct pipe_request, struct ipc_none)      \
    CALL(pipe, write, struct pipe_request, struct ipc_none)     \
    CALL(pipe, status, struct pipe_request, struct pipe_status) \
    CALL(pipe, poll, struct pipe_poll, struct ipc_none)         \
    CALL(pipe, disarm, struct ipc_none, struct ipc_none)

IPC_INTERFACE(pipe, PIPE_CALLS)
