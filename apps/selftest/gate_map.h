/* Where things are in the kernel's generated pages, learnt from look-alikes made here. */
#pragma once

#include <gate.h>

enum gate_page {
    PAGE_CLIENT,
    PAGE_SERVER,
    PAGE_SYSCALLS,
    PAGE_RETURN_STUB, /* the server's, when its client is in ring 3 */
    PAGE_KINDS,
};

struct gate_map {
    size_t size;   /* up to the last instruction */
    size_t tail;   /* of an entry: where what depends on the carrier begins */
    size_t wrpkru; /* the first */
    size_t ret;    /* the last */
    bool is_wrpkru[PAGE_BYTES];
    bool is_token[PAGE_BYTES];
    bool is_padding[PAGE_BYTES];
};

/* What the rogue program has declared. Starting one sets it. */
extern uint32_t rogue_uses;

/* For a connection between two rogues. NULL if this CPU cannot draw tokens. */
const struct gate_map *gate_map(enum gate_page page);
