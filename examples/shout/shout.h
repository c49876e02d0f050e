/* Shared buffers: a server that turns text into capitals, in two ways. */
#pragma once

#include "../example.h"

#define SHOUT_PMO_MAX (16 << 20)

struct shout_size {
    uint64_t bytes;
};

/*
 * payload: the text is the call's payload, in the buffer that every connection has.
 * pmo: for more than fits there. The text is at the start of the pmo at capability position 0.
 */
#define SHOUT_CALLS(CALL)                                  \
    CALL(shout, payload, struct ipc_none, struct ipc_none) \
    CALL(shout, pmo, struct shout_size, struct ipc_none)
IPC_INTERFACE(shout, SHOUT_CALLS)
