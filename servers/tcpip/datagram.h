/* UDP endpoints. A datagram that finds its receiver's buffer full is dropped. */
#pragma once

#include "endpoint.h"

extern const struct protocol datagram_protocol;
