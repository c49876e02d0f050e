/* UDP endpoints. A datagram that finds its receiver's buffer full is dropped. */
#pragma once

#include "endpoint.h"

extern const struct protocol datagram_protocol;

/* Starts listening for ICMP's word that a datagram was refused. False without memory. */
bool datagrams_init(void);
