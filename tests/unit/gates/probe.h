/* Assembly for watching registers on both sides of a gate. Assembly includes this. */
#pragma once

#define PROBE_SECRET 0x5ec2e75ec2e75ec2
#define PROBE_WORDS (15 + 2 * 16) /* the general registers but rsp, then the XMM registers */

#ifndef __ASSEMBLER__

#include <chcore/ipc.h>

extern uint64_t seen_by_server[PROBE_WORDS], seen_by_client[PROBE_WORDS];

/* Calls an entry page with PROBE_SECRET in all but the arguments; then fills seen_by_client. */
void probe_call(uintptr_t entry);

/* Fills seen_by_server, and returns 0 with PROBE_SECRET in every register that C may leave so. */
ipc_handler probe_handler;

/* Jumps to `address`, ready for a WRPKRU: with this eax and token, and this thread's offset. */
_Noreturn void probe_jump(const void *address, uint64_t rax, uint64_t token, uint64_t offset);

#endif
