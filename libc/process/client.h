/* What the clients of procmgr in this folder share. */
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

/* Gives `error`, having put `text` in `why`; NULL stands for the error's usual words. */
long procmgr_refuse(struct refusal *why, long error, const char *text);

/* The outcome of a call that gave `result` and, unless that is an error, answered `verdict`. */
long procmgr_outcome(long result, const struct procmgr_verdict *verdict, struct refusal *why);
