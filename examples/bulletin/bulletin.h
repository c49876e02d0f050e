/* Passing a capability, with fewer rights: clients read the server's page without a call. */
#pragma once

#include "../example.h"

struct bulletin_page {
    uint64_t readers; /* how many times the page has been handed out */
};

/* open: the reply carries a read-only capability for the page, at position 0. */
#define BULLETIN_CALLS(CALL) CALL(bulletin, open, struct ipc_none, struct ipc_none)
IPC_INTERFACE(bulletin, BULLETIN_CALLS)
