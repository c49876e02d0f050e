#include "wait.h"

#define POLL_EVENTS (POLLIN | POLLOUT | POLLRDHUP)

/* On its thread's stack, and on a list until it is woken. */
struct waiter {
    struct waiter *next;
    bool is_woken;
    uint16_t wanted; /* by a blocked call */
    struct event event;
    const struct socket_poll_entry *entries; /* of a poll */
    size_t count;
};

static inline void wake(struct waiter **link)
{
    struct waiter *waiter = *link;

    *link = waiter->next;
    waiter->is_woken = true;
    event_signal(&waiter->event);
}

static bool is_polling_for(const struct waiter *waiter, uint32_t handle, unsigned news)
{
    for (size_t i = 0; i < waiter->count; i++) {
        if (waiter->entries[i].handle == handle && waiter->entries[i].events & news)
            return true;
    }
    return false;
}

inline void socket_wake_calls(struct socket *socket, unsigned news)
{
    for (struct waiter **link = &socket->waiters; *link;) {
        if ((*link)->wanted & news)
            wake(link);
        else
            link = &(*link)->next;
    }
}

static inline void wake_polls(const struct hold *hold, unsigned news)
{
    for (struct waiter **link = &hold->owner->polls; *link;) {
        if (is_polling_for(*link, hold->handle, news))
            wake(link);
        else
            link = &(*link)->next;
    }
}

__attribute__((noinline)) void socket_wake(struct socket *socket, unsigned news)
{
    socket_wake_calls(socket, news);
    for (const struct hold *hold = socket->holds; hold; hold = hold->next) {
        wake_polls(hold, news);
        if (hold->owner->tie.board)
            board_post(&hold->owner->tie, hold->handle, socket->ready, news);
    }
}

/* The one wait of a client's call that may last. Gives 0, -ETIMEDOUT, -EINTR or -ECANCELED. */
static inline int block(struct waiter **list, struct waiter *waiter, deadline_t deadline)
{
    waiter->next = *list;
    waiter->is_woken = false;
    *list = waiter;

    int result = event_wait_interruptibly(&waiter->event, &server_lock, deadline);
    if (!waiter->is_woken) {
        while (*list != waiter)
            list = &(*list)->next;
        *list = waiter->next;
    }
    return result;
}

int socket_block(struct socket *socket, uint16_t wanted, deadline_t deadline, const size_t *served)
{
    struct waiter waiter;
    uint32_t life = socket->life;

    waiter.wanted = wanted;
    waiter.event = (struct event){0};
    for (;;) {
        int result = block(&socket->waiters, &waiter, deadline);
        if (served && *served)
            return 0;
        if (socket->life != life)
            return -EBADF;
        if (socket->lost)
            return -ENETDOWN;
        if (result == -ECANCELED)
            return result;
        if (socket->ready & wanted)
            return 0;
        if (result < 0)
            return result == -ETIMEDOUT ? -EAGAIN : result;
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
        const struct hold *hold = hold_find(client, entries[i].handle);
        uint16_t revents = hold ? hold->socket->ready & entries[i].events : POLLNVAL;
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
    while (!(ready = report(call, entries, count)) && !waited) {
        struct waiter waiter = {.entries = entries, .count = count};
        waited = block(&client_of(call->badge)->polls, &waiter, request->deadline);
    }
    lock_release(&server_lock);
    return waited == -ECANCELED || (!ready && waited != -ETIMEDOUT) ? waited : ready;
}

long socket_serve_board(struct ipc_request *call, const struct board_offer *request,
                        struct ipc_none *reply __unused)
{
    struct client *client = client_of(call->badge);

    lock_acquire(&server_lock);
    long result = board_accept(&client->tie, call->badge, request);
    if (result == 0 && request->bell == BOARD_ITSELF) {
        for (const struct hold *hold = holds; hold < holds_end(); hold++) {
            if (hold->owner == client)
                hold_start_posting(hold);
        }
    }
    lock_release(&server_lock);
    return result;
}
