#include "endpoint.h"

struct lock stack_lock;

static struct entry {
    struct endpoint *endpoint;
    uint16_t ready;
    /* NET_CHANGED while it is in `changed`, even if the handle is closed; and NET_ARRIVED. */
    uint16_t news;
} table[NET_SOCKETS_MAX];

static uint16_t changed[NET_SOCKETS_MAX];
static unsigned changed_count;
static struct event announcement;

struct endpoint *endpoint_find(uint32_t handle)
{
    return handle < NET_SOCKETS_MAX ? table[handle].endpoint : NULL;
}

bool endpoint_handle_is_free(uint32_t handle)
{
    return handle < NET_SOCKETS_MAX && !table[handle].endpoint;
}

void endpoint_install(struct endpoint *endpoint, uint32_t handle)
{
    endpoint->handle = (uint16_t)handle;
    table[handle].endpoint = endpoint;
    endpoint_changed(endpoint);
}

void endpoint_close(struct endpoint *endpoint, bool reset)
{
    table[endpoint->handle].endpoint = NULL;
    table[endpoint->handle].ready = 0;
    endpoint->handle = NO_HANDLE;
    endpoint->protocol->close(endpoint, reset);
}

void endpoints_reset(void)
{
    for (size_t handle = 0; handle < NET_SOCKETS_MAX; handle++) {
        if (table[handle].endpoint)
            endpoint_close(table[handle].endpoint, true);
    }
}

static uint8_t lwip_option(uint32_t option)
{
    switch (option) {
    case NET_REUSE_ADDRESS:
        return SOF_REUSEADDR;
    case NET_KEEP_ALIVE:
        return SOF_KEEPALIVE;
    case NET_BROADCAST:
        return SOF_BROADCAST;
    default:
        return 0;
    }
}

int endpoint_get_option(struct endpoint *endpoint, uint32_t option)
{
    if (lwip_option(option))
        return (endpoint->options & lwip_option(option)) != 0;
    if (option == NET_PENDING_ERROR)
        return -endpoint_take_error(endpoint);
    return endpoint->protocol->get_option(endpoint, option);
}

int endpoint_set_option(struct endpoint *endpoint, uint32_t option, int64_t value)
{
    uint8_t flag = lwip_option(option);

    if (option == NET_SEND_BUFFER || option == NET_RECEIVE_BUFFER)
        return 0;
    if (!flag && option != NET_NO_DELAY)
        return -ENOPROTOOPT;
    endpoint->options = value ? endpoint->options | flag : endpoint->options & ~flag;
    return endpoint->protocol->set_option(endpoint, option, value != 0);
}

static inline void set_ready(uint16_t handle, unsigned ready)
{
    struct entry *entry = &table[handle];

    if (ready == entry->ready)
        return;
    entry->ready = (uint16_t)ready;
    if (!entry->news) {
        entry->news = NET_CHANGED;
        changed[changed_count++] = handle;
    }
}

void endpoint_changed(struct endpoint *endpoint)
{
    if (endpoint->handle != NO_HANDLE)
        set_ready(endpoint->handle,
                  endpoint->protocol->readiness(endpoint) | (endpoint->error ? POLLERR : 0));
}

void endpoint_gained(struct endpoint *endpoint, unsigned ready)
{
    if (endpoint->handle != NO_HANDLE)
        set_ready(endpoint->handle, table[endpoint->handle].ready | ready);
}

void endpoint_lost(struct endpoint *endpoint, unsigned ready)
{
    set_ready(endpoint->handle, table[endpoint->handle].ready & ~ready);
}

void endpoint_arrived(struct endpoint *endpoint)
{
    if (endpoint->handle == NO_HANDLE)
        return;

    struct entry *entry = &table[endpoint->handle];
    entry->ready |= POLLIN;
    if (!entry->news)
        changed[changed_count++] = endpoint->handle;
    entry->news = NET_CHANGED | NET_ARRIVED;
}

void events_collect(struct tcpip_reply *reply)
{
    unsigned left = changed_count;
    unsigned count = 0;

#pragma GCC unroll 4
    for (; count < TCPIP_REPLY_EVENTS; count++) {
        if (!left)
            break;
        uint16_t handle = changed[--left];
        reply->events[count] =
            (struct tcpip_event){handle, table[handle].ready | table[handle].news};
        table[handle].news = 0;
    }
    changed_count = left;
    reply->event_count = (uint16_t)count;
    reply->more_events = left != 0;
}

int events_wait(void)
{
    return changed_count ? 0 : event_wait(&announcement, &stack_lock, DEADLINE_NEVER);
}

void events_announce(void)
{
    if (changed_count)
        event_broadcast(&announcement);
}

int errno_from_lwip(err_t error)
{
    switch (error) {
    case ERR_OK:
        return 0;
    case ERR_MEM:
    case ERR_BUF:
        return -ENOBUFS;
    case ERR_RTE:
        return -ENETUNREACH;
    case ERR_USE:
        return -EADDRINUSE;
    case ERR_IF:
        return -ENETDOWN;
    case ERR_CONN:
        return -ENOTCONN;
    default:
        return -EINVAL;
    }
}
