/* UDP endpoints. A datagram that finds its receiver's buffer full is dropped. */
#pragma once

#include "endpoint.h"

extern const struct protocol datagram_protocol;

int datagram_send(struct endpoint *endpoint, const void *bytes, size_t size, struct net_address to);
int datagram_receive(struct endpoint *endpoint, struct ipc_request *into, bool peek,
                     struct net_address *from);
