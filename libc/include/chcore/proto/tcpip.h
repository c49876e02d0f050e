/*
 * The TCP/IP stack's interface. It has one client, the socket server, which chooses the handles:
 * numbers below NET_SOCKETS_MAX. Only `wait` ever waits; the other calls give EAGAIN instead.
 *
 * The stack cannot call its client, which is already in the thread's chain of calls. So every
 * reply also says whose readiness has changed, and a client thread stays in `wait` for the changes
 * that no call caused. As a failed call would bring no reply, the outcome is in the reply too, and
 * the call itself fails only for a client that is not attached (EPERM) or a stack that has died.
 */
#pragma once

#include <chcore/interface.h>
#include <chcore/proto/net.h>

#define TCPIP_SERVICE "tcpip"

#define TCPIP_REPLY_EVENTS 4

struct tcpip_event {
    uint16_t handle;
    uint16_t ready; /* all of its readiness now; a new handle's is 0 until an event says more */
};

struct tcpip_reply {
    int32_t result;
    uint16_t event_count;
    uint16_t more_events; /* fetch them with `events` */
    struct net_address address;
    struct tcpip_event events[TCPIP_REPLY_EVENTS];
};

/*
 * attach      makes the caller the client, and aborts whatever an earlier one left open
 * wait        returns when there are events to fetch
 * open        argument: a net_type
 * close       argument: 1 to reset the connection and drop what is unsent
 * listen      argument: the backlog, 1 to NET_BACKLOG_MAX
 * accept      argument: the handle for the new connection. Gives the peer's address
 * connect     a stream gives EINPROGRESS, and then POLLOUT or POLLERR
 * send        gives the bytes taken. With room for a payload back, it then also receives whatever
 *             is waiting on the stream whose handle is the argument
 * receive     argument: 1 to peek. Gives the bytes delivered, or a datagram's size and sender
 * shutdown    argument: NET_SHUT_ flags
 * name        argument: 0 for its own address, 1 for its peer's
 * get_option  gives the value
 */
#define TCPIP_CALLS(CALL)                                           \
    CALL(tcpip, attach, struct ipc_none, struct ipc_none)           \
    CALL(tcpip, wait, struct ipc_none, struct ipc_none)             \
    CALL(tcpip, events, struct ipc_none, struct tcpip_reply)        \
    CALL(tcpip, open, struct net_request, struct tcpip_reply)       \
    CALL(tcpip, close, struct net_request, struct tcpip_reply)      \
    CALL(tcpip, bind, struct net_request, struct tcpip_reply)       \
    CALL(tcpip, listen, struct net_request, struct tcpip_reply)     \
    CALL(tcpip, accept, struct net_request, struct tcpip_reply)     \
    CALL(tcpip, connect, struct net_request, struct tcpip_reply)    \
    CALL(tcpip, send, struct net_request, struct tcpip_reply)       \
    CALL(tcpip, receive, struct net_request, struct tcpip_reply)    \
    CALL(tcpip, shutdown, struct net_request, struct tcpip_reply)   \
    CALL(tcpip, name, struct net_request, struct tcpip_reply)       \
    CALL(tcpip, get_option, struct net_setting, struct tcpip_reply) \
    CALL(tcpip, set_option, struct net_setting, struct tcpip_reply)
IPC_INTERFACE(tcpip, TCPIP_CALLS)
