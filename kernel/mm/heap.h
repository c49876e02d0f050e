/*
 * The kernel's own allocations: slabs for small sizes, whole frames for the rest. Each account has
 * slabs of its own, so it pays for exactly the pages that its objects keep in use.
 */
#pragma once

#include <mm/account.h>

/* Zeroed and aligned to 16 bytes, or NULL. */
void *heap_alloc(struct account *payer, size_t size);
void heap_free(void *memory);
