/* What the handlers of calls on one socket share. */
#pragma once

#include <sys/cdefs.h>

#include "stack.h"
#include "wait.h"

/* Defines such a handler. The body that follows runs under the lock, with a working `socket`. */
#define ON_SOCKET(name, Request, Reply)                                                            \
    static inline long do_##name(struct socket *socket, struct ipc_request *call,                  \
                                 const struct Request *request, struct Reply *reply);              \
    long socket_serve_##name(struct ipc_request *call, const struct Request *request,              \
                             struct Reply *reply)                                                  \
    {                                                                                              \
        struct socket *socket;                                                                     \
        lock_acquire(&server_lock);                                                                \
        long result = socket_use(call->badge, request->handle, &socket);                           \
        if (!result)                                                                               \
            result = do_##name(socket, call, request, reply);                                      \
        lock_release(&server_lock);                                                                \
        return result;                                                                             \
    }                                                                                              \
    static inline long do_##name(struct socket *socket __unused,                                   \
                                 struct ipc_request *call __unused, const struct Request *request, \
                                 struct Reply *reply __unused)

/*
 * Whether to wait again after the stack gave `*result` for a socket that seemed to have `wanted`.
 * EAGAIN for one that still seems so is a contradiction, and retrying would spin under the lock.
 */
static inline bool should_retry(const struct socket *socket, uint16_t wanted, long *result)
{
    if (*result != -EAGAIN)
        return false;
    if (!(socket->ready & wanted))
        return true;
    *result = stack_lose();
    return false;
}

/* Closes a handle. With the last one the socket goes at once, and its waiters get EBADF. */
void hold_close(struct hold *hold);
