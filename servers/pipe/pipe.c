/* Pipes: a ring of bytes between a reading end and a writing end. One with a name may have a third
 * end, which does both. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

#include <chcore/share.h>

#include "table.h"

struct pipe {
    struct end *ends[PIPE_SIDE_COUNT]; /* each is NULL while it is closed */
    uint64_t serial;
    bool has_had_writer; /* since the reading end was opened */
    uint32_t openings[PIPE_SIDE_COUNT];
    bool is_named;
    struct pipe_node node;
    LIST_ENTRY(pipe) as_named;
    size_t start;
    size_t length;
    char ring[PIPE_CAPACITY];
};

struct pipe_end {
    struct end end;
    struct pipe *pipe;
    enum pipe_side side;
};

static struct share quota;
static LIST_HEAD(, pipe) named;

static struct pipe *pipe_of(const struct end *end)
{
    return ((const struct pipe_end *)end)->pipe;
}

static bool is_open_for(const struct pipe *pipe, enum pipe_side side)
{
    return pipe->ends[side] || pipe->ends[PIPE_BOTH];
}

static void announce(const struct pipe *pipe, unsigned news)
{
    for (int side = 0; side < PIPE_SIDE_COUNT; side++) {
        if (pipe->ends[side])
            end_changed(pipe->ends[side], news);
    }
}

static long take(struct end *end, struct ipc_request *call)
{
    struct pipe *pipe = pipe_of(end);
    size_t size = MIN(call->out_capacity, pipe->length);
    size_t first = MIN(size, PIPE_CAPACITY - pipe->start);

    if (!pipe->length)
        return is_open_for(pipe, PIPE_WRITER) ? -EAGAIN : 0;
    memcpy(call->payload, pipe->ring + pipe->start, first);
    memcpy((char *)call->payload + first, pipe->ring, size - first);
    pipe->length -= size;
    /* A pipe that is kept drained then touches only its first pages. */
    pipe->start = pipe->length ? (pipe->start + size) % PIPE_CAPACITY : 0;
    call->out_length = size;
    announce(pipe, 0);
    return (long)size;
}

static long put(struct end *end, const struct ipc_request *call)
{
    struct pipe *pipe = pipe_of(end);
    size_t size = MIN(call->in_length, PIPE_CAPACITY - pipe->length);
    size_t at = (pipe->start + pipe->length) % PIPE_CAPACITY;
    size_t first = MIN(size, PIPE_CAPACITY - at);

    if (!is_open_for(pipe, PIPE_READER))
        return -EPIPE;
    if (size < MIN(call->in_length, PIPE_BUF))
        return -EAGAIN;
    memcpy(pipe->ring + at, call->payload, first);
    memcpy(pipe->ring, (const char *)call->payload + first, size - first);
    pipe->length += size;
    announce(pipe, POLLIN);
    return (long)size;
}

static unsigned readiness(const struct end *end)
{
    const struct pipe *pipe = pipe_of(end);
    unsigned ready = 0;

    if (end->kind->read)
        ready |= (pipe->length ? POLLIN : 0) |
                 (pipe->has_had_writer && !is_open_for(pipe, PIPE_WRITER) ? POLLHUP : 0);
    if (end->kind->write)
        ready |= (PIPE_CAPACITY - pipe->length >= PIPE_BUF ? POLLOUT : 0) |
                 (is_open_for(pipe, PIPE_READER) ? 0 : POLLERR);
    return ready;
}

static size_t pending(const struct end *end)
{
    return pipe_of(end)->length;
}

static void free_if_closed(struct pipe *pipe)
{
    if (is_open_for(pipe, PIPE_READER) || is_open_for(pipe, PIPE_WRITER))
        return;
    if (pipe->is_named)
        LIST_REMOVE(pipe, as_named);
    free(pipe);
}

static void destroy(struct end *end)
{
    struct pipe *pipe = pipe_of(end);

    pipe->ends[((struct pipe_end *)end)->side] = NULL;
    free(end);
    announce(pipe, 0);
    free_if_closed(pipe);
}

#define KIND(reading, writing)                                                                     \
    {                                                                                              \
        .bytes = PIPE_CAPACITY, .quota = &quota, .quota_each = PIPE_HANDLES_PER_CLIENT,            \
        .quota_total = BOARD_SLOTS, .readiness = readiness, .pending = pending, .read = (reading), \
        .write = (writing), .destroy = destroy                                                     \
    }

static const struct end_kind kinds[PIPE_SIDE_COUNT] = {
    [PIPE_READER] = KIND(take, NULL),
    [PIPE_WRITER] = KIND(NULL, put),
    [PIPE_BOTH] = KIND(take, put),
};

static struct pipe *create(void)
{
    struct pipe *pipe = malloc(sizeof(*pipe));

    if (pipe)
        memset(pipe, 0, offsetof(struct pipe, ring));
    return pipe;
}

/* Gives a handle. If it fails, a pipe without other ends is freed now or as the lock is left. */
static long open_side(badge_t badge, struct pipe *pipe, enum pipe_side side,
                      struct pipe_ticket *ticket)
{
    if (!pipe->ends[side]) {
        struct pipe_end *end = end_create(&kinds[side], sizeof(*end));
        if (!end) {
            free_if_closed(pipe);
            return -ENFILE;
        }
        end->pipe = pipe;
        end->side = side;
        end->end.serial = pipe->serial = pipe->serial ? pipe->serial : end->end.serial;
        if (pipe->is_named) {
            end->end.device = pipe->node.device;
            end->end.serial = pipe->node.inode;
        }
        pipe->ends[side] = &end->end;
        pipe->has_had_writer = is_open_for(pipe, PIPE_WRITER);
    }

    long result = handle_add(badge, pipe->ends[side], ticket);
    if (result == 0) {
        pipe->openings[side]++;
        announce(pipe, 0);
    }
    return result;
}

long pipe_serve_create(struct ipc_request *call, const struct ipc_none *request __unused,
                       struct pipe_pair *reply)
{
    struct pipe *pipe = create();

    table_enter();
    long result = pipe ? open_side(call->badge, pipe, PIPE_READER, &reply->reading) : -ENFILE;
    if (result < 0)                 /* open_side has seen to the pipe */
        return table_leave(result); /* NOLINT(clang-analyzer-unix.Malloc) */
    result = open_side(call->badge, pipe, PIPE_WRITER, &reply->writing);
    if (result < 0)
        hold_release(handle_find(call->badge, (uint32_t)reply->reading.handle));
    return table_leave(result);
}

static struct pipe *find_named(const struct pipe_node *node)
{
    struct pipe *pipe;

    LIST_FOREACH(pipe, &named, as_named)
    {
        if (memcmp(&pipe->node, node, sizeof(*node)) == 0)
            return pipe;
    }
    return NULL;
}

/* The other side may have come and gone again before this thread has its turn. */
static long await_side(badge_t badge, const struct pipe_ticket *ticket, enum pipe_side other)
{
    const struct pipe *pipe = pipe_of(ticket_find(ticket)->end);
    uint32_t seen = pipe->openings[other] + pipe->openings[PIPE_BOTH];

    for (long result = 0;;) {
        struct hold *hold = handle_find(badge, (uint32_t)ticket->handle);
        if (!hold || !ticket_find(ticket))
            return -EBADF;
        if (is_open_for(pipe, other) || pipe->openings[other] + pipe->openings[PIPE_BOTH] != seen)
            return 0;
        if (result < 0) {
            hold_release(hold);
            return result;
        }
        result = table_wait(&hold->changed, DEADLINE_NEVER);
    }
}

static long open_named(badge_t badge, const struct pipe_opening *request,
                       struct pipe_ticket *ticket)
{
    struct pipe *pipe = find_named(&request->node);
    bool waits = !(request->flags & PIPE_DONT_WAIT);

    if (request->side == PIPE_WRITER && !waits && !(pipe && is_open_for(pipe, PIPE_READER)))
        return -ENXIO;
    if (!pipe) {
        pipe = create();
        if (!pipe)
            return -ENFILE;
        pipe->is_named = true;
        pipe->node = request->node;
        LIST_INSERT_HEAD(&named, pipe, as_named);
    }

    long result = open_side(badge, pipe, request->side, ticket);
    if (result < 0 || !waits)
        return result;
    return await_side(badge, ticket, request->side == PIPE_READER ? PIPE_WRITER : PIPE_READER);
}

long pipe_serve_open(struct ipc_request *call, const struct pipe_opening *request,
                     struct pipe_ticket *reply)
{
    if (request->side >= PIPE_SIDE_COUNT)
        return -EINVAL;
    table_enter();
    return table_leave(open_named(call->badge, request, reply));
}
