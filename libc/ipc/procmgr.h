/* The process's one connection to procmgr, for the rest of libc. */
#pragma once

#include <chcore/proto/procmgr.h>
#include <chcore/service.h>

extern struct service procmgr_service;

/*
 * In the child of a fork, which has none of its parent's connections, and must have CAP_PROCMGR.
 * It connects to procmgr. Every link then behaves as if its server had died, so each service is
 * connected anew at its next use.
 */
long links_after_fork(void);

/* Makes a call of <chcore/proto/procmgr.h>, connecting first if need be. */
#define PROCMGR_CALL(name, request, reply, payload)                             \
    ({                                                                          \
        const ipc_struct_t *connection_ = service_get(&procmgr_service);        \
        connection_ ? procmgr_call_##name(connection_, request, reply, payload) \
                    : service_error(&procmgr_service);                          \
    })
