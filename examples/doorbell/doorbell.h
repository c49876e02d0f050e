/*
 * A callback by notification. A handler cannot call its own client, which is already in the
 * thread's chain of calls, and should not trust it to return. A notification never blocks.
 */
#pragma once

#include "../example.h"

/*
 * subscribe: takes a notification at capability position 0.
 * ring: notifies every subscriber, and gives their number.
 */
#define DOORBELL_CALLS(CALL)                                    \
    CALL(doorbell, subscribe, struct ipc_none, struct ipc_none) \
    CALL(doorbell, ring, struct ipc_none, struct ipc_none)
IPC_INTERFACE(doorbell, DOORBELL_CALLS)
