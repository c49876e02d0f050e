/* The kernel's own allocations: slabs for small sizes, whole frames for the rest. */
#pragma once

#include <lib/base.h>

/* Zeroed and aligned to 16 bytes, or NULL. */
void *heap_alloc(size_t size);
void heap_free(void *memory);
