/*
 * lwIP's interfaces, each backed by a driver process. Frames that lwIP sends are batched in the
 * running thread's buffer on the driver's connection, so the thread that ran lwIP must call
 * devices_settle before it lets go of the stack's lock.
 */
#pragma once

#include <stdbool.h>

#include <lwip/ip_addr.h>

struct ipc_request;
struct stream;

void devices_init(void);

/* False only if devices_settle would find nothing to do. */
extern bool devices_are_stirred;

/* Exchanges frames with the drivers, and feeds lwIP those that arrive, until all is quiet. */
void devices_settle(void);

/*
 * For a sender that builds its own IP packet, to a host that devices_local accepts: whether the
 * batch has room, and then the packet's place in it.
 */
bool devices_have_local_room(size_t length);
void *devices_add_local_frame(size_t length);

/*
 * The first round of devices_settle after a send, which must follow those two at once. A
 * frame that comes back alone is offered to prediction_receive, with `reader` and `call`.
 */
void devices_loop_back(const struct stream *reader, struct ipc_request *call);

/*
 * For the one thread that looks after the Ethernet device, with the lock, which it releases while
 * it waits. Returns when there may be frames to settle. It waits for a driver to come, at first and
 * after each one's death, and connections see only that frames were lost.
 */
void devices_await_frames(void);

/* Whether a driver that keeps frames coming made devices_settle leave some for later. */
bool devices_have_backlog(void);

/* 0 if there is a way to `host`, for which a lost loopback is sought; ENETDOWN; ENETUNREACH. */
int devices_reach(const ip_addr_t *host);

/* If `host` is this machine, notices now if loopback has died, which otherwise takes a frame. */
void devices_check(const ip_addr_t *host);

/* The largest packet that can be sent to `host`, which devices_reach has accepted. */
size_t devices_mtu(const ip_addr_t *host);

/* Whether `host` is one of this machine's addresses. */
bool devices_own(const ip_addr_t *host);

/* Whether the way to `host` is a NETDEV_LOCAL device. */
bool devices_local(const ip_addr_t *host);
