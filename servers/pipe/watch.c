#include "watch.h"

#include <limits.h>
#include <poll.h>
#include <string.h>

#include <chcore/fd.h>

/* A thread is in one poll() at a time, so its index names its watcher. */
struct watcher {
    bool armed;
    cap_t notification;
    badge_t badge;
};

static struct watcher watchers[MAX_THREADS];
static unsigned armed_count;
static struct event any_change;

static void disarm(struct watcher *watcher)
{
    if (!watcher->armed)
        return;
    usys_cap_close(watcher->notification);
    watcher->armed = false;
    armed_count--;
}

static long arm(badge_t badge)
{
    struct watcher *watcher = &watchers[thread_index()];
    cap_t notification = ipc_get_msg_cap(badge_endpoint(badge), 0);

    if (notification < 0)
        return notification;
    disarm(watcher);
    *watcher = (struct watcher){true, notification, badge};
    armed_count++;
    return 0;
}

void announce_change(struct pipe *pipe)
{
    event_broadcast(&pipe->changed);
    event_broadcast(&any_change);
    for (struct watcher *watcher = watchers; armed_count; watcher++) {
        if (watcher->armed)
            usys_notify(watcher->notification);
        disarm(watcher);
    }
}

void watch_forget(badge_t badge)
{
    for (size_t i = 0; armed_count && i < MAX_THREADS; i++)
        if (watchers[i].badge == badge)
            disarm(&watchers[i]);
}

static int events_of(const struct hold *hold)
{
    if (!hold)
        return POLLERR;

    const struct pipe *pipe = hold->pipe;
    if (hold->side == READING)
        return (pipe->length ? POLLIN : 0) | (pipe->holders[WRITING] ? 0 : POLLHUP);
    return (PIPE_CAPACITY - pipe->length >= PIPE_BUF ? POLLOUT : 0) |
           (pipe->holders[READING] ? 0 : POLLERR);
}

static long count_ready(badge_t badge, struct pipe_interest *interests, size_t count)
{
    long ready = 0;

    for (struct pipe_interest *at = interests; at < interests + count; at++) {
        int events = events_of(table_find(badge, at->handle));
        at->revents = (int16_t)(events & (at->events | POLLERR | POLLHUP));
        ready += at->revents != 0;
    }
    return ready;
}

long pipe_serve_poll(struct ipc_request *call, const struct pipe_poll *request,
                     struct ipc_none *reply __unused)
{
    struct pipe_interest interests[FD_MAX];
    size_t count = call->in_length / sizeof(*interests);
    long result = 0;

    if (call->in_length > sizeof(interests) || call->in_length > call->out_capacity)
        return -EINVAL;
    memcpy(interests, call->payload, call->in_length);

    lock_acquire(&table_lock);
    while (result == 0) {
        result = count_ready(call->badge, interests, count);
        if (result == 0)
            result = event_wait(&any_change, &table_lock, request->deadline);
    }
    if (result == -ETIMEDOUT)
        result = count_ready(call->badge, interests, count);
    if (result == 0 && request->arm)
        result = arm(call->badge);
    lock_release(&table_lock);

    memcpy(call->payload, interests, call->in_length);
    call->out_length = call->in_length;
    return result;
}

long pipe_serve_disarm(struct ipc_request *call __unused, const struct ipc_none *request __unused,
                       struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    disarm(&watchers[thread_index()]);
    lock_release(&table_lock);
    return 0;
}
