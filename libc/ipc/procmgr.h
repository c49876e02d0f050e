/* The process's one connection to procmgr, for the rest of libc. */
#pragma once

#include <chcore/proto/procmgr.h>
#include <chcore/service.h>

extern struct service procmgr_service;

/* Makes a call of <chcore/proto/procmgr.h>, connecting first if need be. */
#define PROCMGR_CALL(name, request, reply, payload)                             \
    ({                                                                          \
        const ipc_struct_t *connection_ = service_get(&procmgr_service);        \
        connection_ ? procmgr_call_##name(connection_, request, reply, payload) \
                    : service_error(&procmgr_service);                          \
    })
