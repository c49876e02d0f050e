#include "stack.h"

#include <chcore/service.h>

#include "wait.h"

#define ERRNO_MAX 255

ipc_struct_t stack;

/* The watcher uses `stack` without the lock, so it is closed only after the watcher has left. */
static enum {
    STACK_ABSENT,
    STACK_SOUGHT,
    STACK_UP,
    STACK_LOST,
} state;

static bool watching;
static struct event state_changed;

static void disconnect(void)
{
    ipc_close_connection(&stack);
    state = STACK_ABSENT;
    event_broadcast(&state_changed);
}

/* This waits for a restart, so it lets go of the lock: calls on lost sockets must fail at once. */
static bool seek(void)
{
    lock_release(&server_lock);
    /* The stack is given every client's data, so no register here is a secret from it. */
    bool found = service_connect(&stack, TCPIP_SERVICE, IPC_KEEP_REGISTERS) == 0;
    if (found && tcpip_call_attach(&stack, NULL, NULL, NULL) < 0) {
        ipc_close_connection(&stack);
        found = false;
    }
    lock_acquire(&server_lock);
    return found;
}

int stack_require(void)
{
    while (state == STACK_SOUGHT || state == STACK_LOST) {
        int error = event_wait(&state_changed, &server_lock, DEADLINE_NEVER);
        if (error)
            return error;
    }
    if (state == STACK_ABSENT) {
        state = STACK_SOUGHT;
        state = seek() ? STACK_UP : STACK_ABSENT;
        event_broadcast(&state_changed);
    }
    return state == STACK_UP ? 0 : -ENETDOWN;
}

int stack_lose(void)
{
    if (state != STACK_UP)
        return -ENETDOWN;
    state = STACK_LOST;
    if (!watching)
        disconnect();
    for (struct socket *socket = sockets; socket < sockets_end(); socket++) {
        if (socket->holds) {
            socket->lost = true;
            socket_set_ready(socket, READY_ALL);
        }
    }
    return -ENETDOWN;
}

IPC_INLINE bool take_events(const struct tcpip_reply *reply)
{
    if (reply->event_count > TCPIP_REPLY_EVENTS)
        return false;
    for (unsigned i = 0; i < reply->event_count; i++) {
        if (reply->events[i].handle >= NET_SOCKETS_MAX)
            return false;
        struct socket *socket = &sockets[reply->events[i].handle];
        if (socket->holds && !socket->lost)
            socket_set_ready(socket, reply->events[i].ready);
    }
    return true;
}

/* If more keep coming than there are sockets, the rest are the watcher's. */
__attribute__((noinline)) static bool fetch_events(void)
{
    struct tcpip_reply reply = {.more_events = 1};

    for (unsigned i = 0; reply.more_events && i < NET_SOCKETS_MAX / TCPIP_REPLY_EVENTS; i++) {
        if (tcpip_call_events(&stack, NULL, &reply, NULL) < 0 || !take_events(&reply))
            return false;
    }
    return true;
}

__attribute__((always_inline)) inline long stack_outcome(long status, struct tcpip_reply *reply)
{
    if (status < 0 || reply->result < -ERRNO_MAX || !take_events(reply) ||
        (reply->more_events && !fetch_events()))
        return stack_lose();
    return reply->result;
}

void stack_watch(void)
{
    lock_acquire(&server_lock);
    for (;;) {
        while (state != STACK_UP)
            event_wait(&state_changed, &server_lock, DEADLINE_NEVER);

        watching = true;
        lock_release(&server_lock);
        long status = tcpip_call_wait(&stack, NULL, NULL, NULL);
        lock_acquire(&server_lock);
        watching = false;

        if (state == STACK_LOST)
            disconnect();
        else if (status < 0 || !fetch_events())
            stack_lose();
    }
}
