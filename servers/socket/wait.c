#include "wait.h"

#include <stdlib.h>
#include <string.h>

#define POLL_EVENTS (POLLIN | POLLOUT)
#define NO_NOTIFICATION (-1)

/* On its thread's stack while that blocks here, or on the heap for an armed poll. */
struct waiter {
    struct waiter *next;
    const struct socket_poll_entry *entries;
    size_t count; /* 0 once woken */
    struct event event;
    cap_t notification;
    uint32_t thread;
};

static bool is_waiting_for(const struct waiter *waiter, uint32_t handle, uint16_t ready)
{
    for (size_t i = 0; i < waiter->count; i++) {
        if (waiter->entries[i].handle == handle && waiter->entries[i].events & ready)
            return true;
    }
    return false;
}

__attribute__((noinline)) void socket_wake(const struct socket *socket, uint16_t gained)
{
    for (struct waiter *waiter = socket->owner->waiters; waiter; waiter = waiter->next) {
        if (!is_waiting_for(waiter, socket->handle, gained))
            continue;
        waiter->count = 0;
        if (waiter->notification == NO_NOTIFICATION)
            event_signal(&waiter->event);
        else
            usys_notify(waiter->notification);
    }
}

static inline int block(struct client *client, const struct socket_poll_entry *entries,
                        size_t count, deadline_t deadline)
{
    struct waiter waiter = {
        .next = client->waiters,
        .entries = entries,
        .count = count,
        .notification = NO_NOTIFICATION,
    };

    client->waiters = &waiter;
    int result = event_wait(&waiter.event, &server_lock, deadline);
    struct waiter **link = &client->waiters;
    while (*link != &waiter)
        link = &(*link)->next;
    *link = waiter.next;
    return result;
}

int socket_block(struct socket *socket, uint16_t wanted, deadline_t deadline, const size_t *served)
{
    struct client *client = socket->owner;
    const struct socket_poll_entry entry = {.handle = socket->handle, .events = wanted};

    for (;;) {
        int result = block(client, &entry, 1, deadline);
        if (served && *served)
            return 0;
        if (!socket_find(client, entry.handle))
            return -EBADF;
        if (socket->lost)
            return -ENETDOWN;
        if (result == -ECANCELED)
            return result;
        if (socket->ready & wanted)
            return 0;
        if (result < 0)
            return -EAGAIN;
    }
}

/* Copies the call's entries, and gives how many or -EINVAL. */
static long take_entries(const struct ipc_request *call, struct socket_poll_entry *entries)
{
    const volatile struct socket_poll_entry *shared = call->payload;
    size_t count = call->in_length / sizeof(*entries);

    if (count > SOCKET_POLL_MAX || call->in_length % sizeof(*entries) ||
        call->out_capacity < call->in_length)
        return -EINVAL;
    for (size_t i = 0; i < count; i++) {
        entries[i].handle = shared[i].handle;
        entries[i].events = (shared[i].events & POLL_EVENTS) | READY_ALWAYS;
    }
    return (long)count;
}

/* Writes each entry's revents into the reply, and gives how many have any. */
static long report(struct ipc_request *call, const struct socket_poll_entry *entries, size_t count)
{
    struct socket_poll_entry *shared = call->payload;
    const struct client *client = client_of(call->badge);
    long ready = 0;

    for (size_t i = 0; i < count; i++) {
        const struct socket *socket = socket_find(client, entries[i].handle);
        uint16_t revents = socket ? socket->ready & entries[i].events : POLLNVAL;
        shared[i].revents = revents;
        ready += revents != 0;
    }
    call->out_length = call->in_length;
    return ready;
}

long socket_serve_poll(struct ipc_request *call, const struct socket_poll *request,
                       struct ipc_none *reply __unused)
{
    struct socket_poll_entry entries[SOCKET_POLL_MAX];
    long count = take_entries(call, entries);
    long ready;

    if (count < 0)
        return count;
    lock_acquire(&server_lock);
    int waited = request->deadline == DEADLINE_NOW ? -ETIMEDOUT : 0;
    while (!(ready = report(call, entries, count)) && !waited)
        waited = block(client_of(call->badge), entries, count, request->deadline);
    lock_release(&server_lock);
    return waited == -ECANCELED ? waited : ready;
}

static void drop_armed(struct client *client, struct waiter **link)
{
    struct waiter *waiter = *link;

    *link = waiter->next;
    client->account->armed_polls--;
    usys_cap_close(waiter->notification);
    free(waiter);
}

static void disarm(struct client *client)
{
    for (struct waiter **link = &client->waiters; *link; link = &(*link)->next) {
        if ((*link)->notification != NO_NOTIFICATION && (*link)->thread == thread_index()) {
            drop_armed(client, link);
            return;
        }
    }
}

static long arm(badge_t badge, const struct socket_poll_entry *entries, size_t count)
{
    struct client *client = client_of(badge);
    struct account *account = account_of(badge);

    if (account->armed_polls >= SOCKET_ARMED_MAX)
        return -ENOMEM;
    struct waiter *waiter = malloc(sizeof(*waiter) + count * sizeof(*entries));
    if (!waiter)
        return -ENOMEM;
    cap_t notification = ipc_get_msg_cap(badge_endpoint(badge), 0);
    if (notification < 0) {
        free(waiter);
        return notification == -ENOENT ? -EINVAL : -ENOMEM;
    }
    *waiter = (struct waiter){
        .next = client->waiters,
        .entries = memcpy(waiter + 1, entries, count * sizeof(*entries)),
        .count = count,
        .notification = notification,
        .thread = thread_index(),
    };
    client->waiters = waiter;
    account->armed_polls++;
    return 0;
}

long socket_serve_poll_arm(struct ipc_request *call, const struct ipc_none *request __unused,
                           struct ipc_none *reply __unused)
{
    struct socket_poll_entry entries[SOCKET_POLL_MAX];
    long count = take_entries(call, entries);

    if (count < 0)
        return count;
    lock_acquire(&server_lock);
    disarm(client_of(call->badge));
    long result = report(call, entries, count);
    if (!result)
        result = arm(call->badge, entries, count);
    lock_release(&server_lock);
    return result;
}

long socket_serve_poll_disarm(struct ipc_request *call, const struct ipc_none *request __unused,
                              struct ipc_none *reply __unused)
{
    lock_acquire(&server_lock);
    disarm(client_of(call->badge));
    lock_release(&server_lock);
    return 0;
}

/* Its last call has left, so every waiter that remains is an armed poll. */
void waiters_forget(struct client *client)
{
    while (client->waiters)
        drop_armed(client, &client->waiters);
}
