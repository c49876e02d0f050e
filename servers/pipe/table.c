#include "table.h"

#include <stdlib.h>

#include <chcore/secret.h>

#include "watch.h"

#define MAX_PIPES 1024
#define MAX_HOLDS 4096

struct lock table_lock;

static struct pipe pipes[MAX_PIPES];
static struct hold holds[MAX_HOLDS];
static uint32_t holds_end; /* no record from here on has been used */
static uint16_t held[MAX_ENDPOINTS];
static uint64_t last_serial;

struct hold *table_find(badge_t badge, uint32_t handle)
{
    if (handle >= holds_end || !holds[handle].pipe || holds[handle].badge != badge)
        return NULL;
    return &holds[handle];
}

static long add_hold(badge_t badge, struct pipe *pipe, enum side side, struct pipe_ticket *ticket)
{
    uint32_t handle = 0;

    if (held[badge_endpoint(badge)] == PIPE_HANDLES_PER_CLIENT)
        return -EMFILE;
    while (handle < holds_end && holds[handle].pipe)
        handle++;
    if (handle == MAX_HOLDS)
        return -ENFILE;
    *ticket = (struct pipe_ticket){handle, secret_word()};
    holds[handle] = (struct hold){pipe, side, badge, ticket->secret};
    holds_end += handle == holds_end;
    held[badge_endpoint(badge)]++;
    pipe->holders[side]++;
    return 0;
}

static void free_if_unheld(struct pipe *pipe)
{
    if (pipe->holders[READING] || pipe->holders[WRITING])
        return;
    free(pipe->ring);
    pipe->ring = NULL;
}

void table_release(struct hold *hold)
{
    struct pipe *pipe = hold->pipe;

    hold->pipe = NULL;
    held[badge_endpoint(hold->badge)]--;
    pipe->holders[hold->side]--;
    announce_change(pipe);
    free_if_unheld(pipe);
}

void table_release_all(badge_t badge)
{
    for (uint32_t handle = 0; handle < holds_end; handle++)
        if (table_find(badge, handle))
            table_release(&holds[handle]);
}

long table_create(badge_t badge, struct pipe_pair *pair)
{
    struct pipe *pipe = pipes;

    while (pipe->ring)
        if (++pipe == pipes + MAX_PIPES)
            return -ENFILE;
    pipe->ring = malloc(PIPE_CAPACITY);
    if (!pipe->ring)
        return -ENFILE;
    pipe->start = pipe->length = 0;
    pipe->serial = ++last_serial;

    long result = add_hold(badge, pipe, READING, &pair->reading);
    if (result < 0) {
        free_if_unheld(pipe);
        return result;
    }
    result = add_hold(badge, pipe, WRITING, &pair->writing);
    if (result < 0)
        table_release(&holds[pair->reading.handle]);
    return result;
}

long table_share(badge_t badge, const struct pipe_ticket *given, struct pipe_ticket *own)
{
    const struct hold *hold = given->handle < holds_end ? &holds[given->handle] : NULL;

    if (!hold || !hold->pipe || hold->secret != given->secret)
        return -EBADF;
    return add_hold(badge, hold->pipe, hold->side, own);
}
