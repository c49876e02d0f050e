/* Cleaning up after a dead client: a lease that is freed however its holder ends. */
#pragma once

#include "../example.h"

/*
 * take: waits for the lease; gives 1 if its last holder left without giving it back, or else 0.
 * give: EPERM unless the caller holds it.
 */
#define LEASE_CALLS(CALL)                               \
    CALL(lease, take, struct ipc_none, struct ipc_none) \
    CALL(lease, give, struct ipc_none, struct ipc_none)
IPC_INTERFACE(lease, LEASE_CALLS)
