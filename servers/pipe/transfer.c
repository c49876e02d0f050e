/* Reading and writing. Each step gives -EAGAIN where it would have to wait. */
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "table.h"
#include "watch.h"

static long take(struct pipe *pipe, struct ipc_request *call)
{
    size_t size = MIN(call->out_capacity, pipe->length);
    size_t first = MIN(size, PIPE_CAPACITY - pipe->start);

    if (!pipe->length)
        return pipe->holders[WRITING] ? -EAGAIN : 0;
    memcpy(call->payload, pipe->ring + pipe->start, first);
    memcpy((char *)call->payload + first, pipe->ring, size - first);
    pipe->length -= size;
    /* A pipe that is kept drained then touches only its first pages. */
    pipe->start = pipe->length ? (pipe->start + size) % PIPE_CAPACITY : 0;
    call->out_length = size;
    return (long)size;
}

static long put(struct pipe *pipe, const struct ipc_request *call)
{
    size_t size = MIN(call->in_length, PIPE_CAPACITY - pipe->length);
    size_t end = (pipe->start + pipe->length) % PIPE_CAPACITY;
    size_t first = MIN(size, PIPE_CAPACITY - end);

    if (!pipe->holders[READING])
        return -EPIPE;
    if (size < MIN(call->in_length, PIPE_BUF))
        return -EAGAIN;
    memcpy(pipe->ring + end, call->payload, first);
    memcpy(pipe->ring, (const char *)call->payload + first, size - first);
    pipe->length += size;
    return (long)size;
}

static long transfer_locked(struct ipc_request *call, const struct pipe_request *request,
                            enum side side)
{
    for (;;) {
        const struct hold *hold = table_find(call->badge, request->handle);
        if (!hold || hold->side != side)
            return -EBADF;

        long result = side == READING ? take(hold->pipe, call) : put(hold->pipe, call);
        if (result > 0)
            announce_change(hold->pipe);
        if (result != -EAGAIN || request->nonblocking)
            return result;
        result = event_wait(&hold->pipe->changed, &table_lock, DEADLINE_NEVER);
        if (result < 0)
            return result;
    }
}

static long transfer(struct ipc_request *call, const struct pipe_request *request, enum side side)
{
    lock_acquire(&table_lock);
    long result = transfer_locked(call, request, side);
    lock_release(&table_lock);
    return result;
}

long pipe_serve_read(struct ipc_request *call, const struct pipe_request *request,
                     struct ipc_none *reply __unused)
{
    return transfer(call, request, READING);
}

long pipe_serve_write(struct ipc_request *call, const struct pipe_request *request,
                      struct ipc_none *reply __unused)
{
    return transfer(call, request, WRITING);
}
