/*
 * An endpoint is the stack's half of a socket. This module keeps the table of them by handle, and
 * the changes of readiness that the socket server has yet to hear of. Everything in the stack runs
 * under `stack_lock`, and no operation waits.
 */
#pragma once

#include <chcore/lock.h>
#include <chcore/proto/tcpip.h>

#include <lwip/ip.h>

extern struct lock stack_lock;

#define NO_HANDLE 0xffff

/* The first member of each protocol's own structure. */
struct endpoint {
    const struct protocol *protocol;
    uint16_t handle;
    uint8_t options; /* lwIP's SOF_ flags */
    uint8_t shut;    /* NET_SHUT_ flags */
    int error;       /* positive; goes to the next operation that looks */
};

/* The operations of <chcore/proto/tcpip.h> that every protocol has, but for send and receive. */
struct protocol {
    struct endpoint *(*open)(void);
    void (*close)(struct endpoint *endpoint, bool reset);
    int (*bind)(struct endpoint *endpoint, struct net_address address);
    int (*connect)(struct endpoint *endpoint, struct net_address address);
    int (*shutdown)(struct endpoint *endpoint, unsigned how);
    int (*name)(struct endpoint *endpoint, bool peer, struct net_address *address);
    /* Options that are not SOF_ flags. */
    int (*get_option)(struct endpoint *endpoint, enum net_option option);
    /* Also called after `options` has changed. */
    int (*set_option)(struct endpoint *endpoint, enum net_option option, bool on);
    unsigned (*readiness)(const struct endpoint *endpoint);
};

/* NULL unless `handle` is open. */
struct endpoint *endpoint_find(uint32_t handle);
bool endpoint_handle_is_free(uint32_t handle);
void endpoint_install(struct endpoint *endpoint, uint32_t handle);
void endpoint_close(struct endpoint *endpoint, bool reset);
void endpoints_reset(void);

int endpoint_get_option(struct endpoint *endpoint, uint32_t option);
int endpoint_set_option(struct endpoint *endpoint, uint32_t option, int64_t value);

/* Call after anything that may have changed the endpoint's readiness. */
void endpoint_changed(struct endpoint *endpoint);
/* The same, but cheaper, when the only change is that it now has `ready`. */
void endpoint_gained(struct endpoint *endpoint, unsigned ready);
/* Likewise, when an endpoint that has a handle no longer has `ready`. */
void endpoint_lost(struct endpoint *endpoint, unsigned ready);
/* The same for more input, which is reported even if some was there already. */
void endpoint_arrived(struct endpoint *endpoint);

/* Moves as many changes as fit into `reply`. */
void events_collect(struct tcpip_reply *reply);
/* Returns, as event_wait does, when there are changes to collect. */
int events_wait(void);
/* Ends events_wait if there are changes. For those that no reply is about to carry. */
void events_announce(void);

/* The pending error, negated and cleared; or 0. */
static inline int endpoint_take_error(struct endpoint *endpoint)
{
    int error = endpoint->error;
    endpoint->error = 0;
    return -error;
}

/* lwIP's verdict as a negated errno. */
int errno_from_lwip(err_t error);

static inline struct net_address address_from_lwip(const ip_addr_t *host, uint16_t port)
{
    return (struct net_address){.host = host->addr, .port = lwip_htons(port), .present = 1};
}
