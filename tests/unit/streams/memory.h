/* The stack's allocator, without the cache that would hide a stale pointer from the sanitizer. */
#pragma once

#include <stddef.h>

extern size_t blocks_in_use;

/* One allocation in this many fails. With 0, none does. */
extern unsigned allocation_failure_odds;

/* Allocations of exactly this size fail. */
extern size_t failing_size;
