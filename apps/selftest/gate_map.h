/* Where things are in the kernel's generated pages, learnt from look-alikes made here. */
#pragma once

#include <gate.h>
#include <uapi/types.h>

enum gate_page {
    PAGE_CLIENT,
    PAGE_SERVER,
    PAGE_SYSCALLS,
    PAGE_RETURN_STUB,   /* the server's, when its client is in ring 3 */
    PAGE_SHARED_CLIENT, /* the two entries of a gate in ring 3 */
    PAGE_SHARED_SERVER,
    PAGE_TO_CLIENT_BRIDGE, /* the two entries that lead to a bridge */
    PAGE_TO_SERVER_BRIDGE,
    PAGE_CLIENT_BRIDGE, /* its own pages, if neither end has a key */
    PAGE_SERVER_BRIDGE,
    PAGE_KEYED_CLIENT_BRIDGE, /* and if one has */
    PAGE_KEYED_SERVER_BRIDGE,
    PAGE_KINDS,
};

struct gate_map {
    size_t size;                /* up to the last instruction */
    size_t tail;                /* of an entry: where what depends on the carrier begins */
    size_t wrpkru;              /* the first, or VMFUNC */
    size_t jump;                /* the first to rax */
    size_t ret;                 /* the last */
    bool is_wrpkru[PAGE_BYTES]; /* or VMFUNC */
    bool is_token[PAGE_BYTES];
    bool is_padding[PAGE_BYTES];
};

/* A bridge's pages end with a VMFUNC, and each begins the way there by taking a token. */
#define BRIDGE_VMFUNC (PAGE_BYTES - 3)
size_t gate_map_bridge_token(enum gate_page page);

bool gate_page_is_clients(enum gate_page page);

/* Where a connection has that page. A client has its page of a bridge again, two pages on. */
uintptr_t gate_page_address(const struct connection_info *connection, enum gate_page page);

/* What the rogue program has declared. Starting one sets it. */
extern uint32_t rogue_uses;

/* For a connection between two rogues. NULL if this CPU cannot draw tokens. */
const struct gate_map *gate_map(enum gate_page page);
