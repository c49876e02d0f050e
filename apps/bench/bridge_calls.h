/* The kernel counts the calls through all gates together. This finds those that VMFUNC carried. */
#pragma once

#include <stdint.h>

struct bridge_calls {
    uint64_t all;          /* each is two VMFUNCs */
    uint64_t without_keys; /* those that are not also two WRPKRUs */
};

/*
 * Only the difference between two results means anything. It leaves out a connection that was
 * closed in between, and takes one that changed its carrier to have had the later one.
 */
struct bridge_calls count_bridge_calls(void);
