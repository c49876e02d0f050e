/* Seeded random system calls and requests, by short-lived children that may wreck themselves. */
#pragma once

#include <chcore/ipc.h>

uint64_t draw(uint64_t *seed);

/* Mostly small, or at some edge; a value that an earlier call gave is likely too. */
uint64_t draw_number(uint64_t *seed);
void remember(long result);

/* Each makes one call, and gives its result. */
long fuzz_kernel(uint64_t *seed);
long fuzz_server(uint64_t *seed, const ipc_struct_t *server, bool is_procmgr);
