/* What the servers use of <chcore/syscall.h>. No case passes a capability. */
#pragma once

#include <errno.h>
#include <stdlib.h>

#include <chcore/slot.h>

#define CHCORE_CALL_CLOBBERS "memory"

long usys_sleep(deadline_t deadline);

#define usys_ipc_offer_cap(endpoint, position, cap, rights) \
    ((void)(endpoint), (void)(position), (void)(cap), (void)(rights), -ENOSYS)
#define usys_ipc_accept_cap(endpoint, position) ((void)(endpoint), (void)(position), -ENOSYS)

/* The host has no accounts, and grants everything. */
#define usys_ipc_charge_memory(endpoint, bytes) ((void)(endpoint), (void)(bytes), 0L)
#define usys_ipc_check_share(endpoint, held, capacity, amount) ((void)(endpoint), (void)(held), 0L)
