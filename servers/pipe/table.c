#include "table.h"

#include <stdlib.h>

#include <chcore/secret.h>
#include <chcore/share.h>

#include "watch.h"

#define MAX_HOLDS 4096
#define MAX_PIPES MAX_HOLDS /* every pipe has a holder, so only holds can run out */

struct lock table_lock;

static struct pipe pipes[MAX_PIPES];
static struct hold holds[MAX_HOLDS];
static uint32_t holds_end; /* no record from here on has been used */
static struct share share;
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

    if (share_held(&share, badge) == PIPE_HANDLES_PER_CLIENT)
        return -EMFILE;
    /* Any holder may turn out to be the last, so each pays for the whole ring. */
    if (!share_allows(&share, MAX_HOLDS, badge, 1) ||
        usys_ipc_charge_memory(badge_endpoint(badge), PIPE_CAPACITY) < 0)
        return -ENFILE;
    while (handle < holds_end && holds[handle].pipe)
        handle++;
    *ticket = (struct pipe_ticket){handle, secret_word()};
    holds[handle] = (struct hold){pipe, side, badge, ticket->secret};
    holds_end += handle == holds_end;
    share_add(&share, badge, 1);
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
    share_add(&share, hold->badge, -1);
    usys_ipc_charge_memory(badge_endpoint(hold->badge), -PIPE_CAPACITY);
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
