/*
 * Calls between processes, the same in all four combinations of placements.
 *
 * The caller's thread runs the server's handler, on a stack in the server. Many threads may be in a
 * handler at once, and may block there. Each thread has its own buffer on each connection, shared
 * by the two ends, so a call takes no lock. The other end can write that buffer at any time: copy
 * before checking.
 *
 * A call gives the handler's result, or -EOWNERDEAD if the server died, or -EDEADLK if the server
 * is already in this thread's chain of calls. Most servers use <chcore/interface.h>, built on this.
 */
#pragma once

#include <chcore/syscall.h>

/* The client's end of a connection. */
typedef struct ipc_struct {
    uintptr_t entry;
    uint32_t endpoint;
    cap_t cap;
} ipc_struct_t;

#define IPC_MSG_HEADER_BYTES 64
#define IPC_MSG_DATA_BYTES (IPC_BUFFER_BYTES - IPC_MSG_HEADER_BYTES)

/* A thread's buffer on a connection. */
typedef struct ipc_msg {
    volatile uint64_t length;
    _Alignas(IPC_MSG_HEADER_BYTES) unsigned char data[IPC_MSG_DATA_BYTES];
} ipc_msg_t;

typedef long ipc_handler(uint64_t w0, uint64_t w1, uint64_t w2, uint64_t w3, badge_t badge);

/* A server that is an admin (<chcore/process.h>) stays one only if it registers with this flag. */
#define IPC_KEEP_AUTHORITY (1U << 16)

/* Makes this process a server. `flags`: IPC_KEEP_REGISTERS, IPC_REPORT_CLOSED, or the one above. */
long ipc_register_server(ipc_handler *handler, uint32_t flags);

/* Connects to the server whose cap_group is `server`. `flags`: IPC_KEEP_REGISTERS. */
long ipc_register_client(ipc_struct_t *connection, cap_t server, uint32_t flags);

/* Calls in flight have their waits cancelled; then the server is told that the badge is gone. */
void ipc_close_connection(ipc_struct_t *connection);

/* Calls `gone` for each badge that is gone, for ever. Needs IPC_REPORT_CLOSED, and one thread. */
_Noreturn void ipc_serve_closed(void (*gone)(badge_t badge));

/* A call with four words in registers. The caller keeps nothing in a register across it. */
static inline long ipc_call_words(const ipc_struct_t *connection, uint64_t w0, uint64_t w1,
                                  uint64_t w2, uint64_t w3)
{
    register uint64_t r8 __asm__("r8") = w2;
    register uint64_t r9 __asm__("r9") = w3;
    uintptr_t entry = connection->entry;

    __asm__ volatile("push %%rbp\n\t"
                     "call *%%rax\n\t"
                     "pop %%rbp"
                     : "+a"(entry), "+D"(w0), "+S"(w1), "+r"(r8), "+r"(r9)
                     :
                     : "r10", CHCORE_CALL_CLOBBERS);
    return (long)w0;
}

/* Leaves the handler from any depth, as if it had returned `result`. */
_Noreturn void ipc_return(long result);

static inline ipc_msg_t *ipc_endpoint_msg(uint32_t endpoint)
{
    return (ipc_msg_t *)(thread_area() + AREA_BUFFERS + (uintptr_t)endpoint * IPC_BUFFER_BYTES);
}

/* This thread's message on the connection, or NULL if `length` is over IPC_MSG_DATA_BYTES. */
static inline ipc_msg_t *ipc_create_msg(const ipc_struct_t *connection, size_t length)
{
    if (length > IPC_MSG_DATA_BYTES)
        return NULL;
    ipc_msg_t *msg = ipc_endpoint_msg(connection->endpoint);
    msg->length = length;
    return msg;
}

/* The handler gets `operation` as w0 and the message's length as w1, which it must check. */
static inline long ipc_call(const ipc_struct_t *connection, uint64_t operation, ipc_msg_t *msg)
{
    return ipc_call_words(connection, operation, msg->length, 0, 0);
}

/* In a handler: the caller's message, which also carries the reply. */
static inline ipc_msg_t *ipc_get_msg(badge_t badge)
{
    return ipc_endpoint_msg(badge_endpoint(badge));
}

static inline void *ipc_get_msg_data(ipc_msg_t *msg)
{
    return msg->data;
}

/* Empties the message. The buffer itself lives as long as the thread and the connection. */
static inline void ipc_destroy_msg(ipc_msg_t *msg)
{
    msg->length = 0;
}

/*
 * Capabilities travel with a call or with its reply, at positions below IPC_CAP_POSITIONS. One end
 * sets, and the other gets a capability of its own, if it wants one. `endpoint` is
 * connection->endpoint in the client and badge_endpoint(badge) in the server.
 */
static inline long ipc_set_msg_cap(uint32_t endpoint, uint32_t position, cap_t cap, uint32_t rights)
{
    return usys_ipc_offer_cap(endpoint, position, cap, rights);
}

static inline cap_t ipc_get_msg_cap(uint32_t endpoint, uint32_t position)
{
    return (cap_t)usys_ipc_accept_cap(endpoint, position);
}
