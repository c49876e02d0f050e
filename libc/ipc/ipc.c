#include <chcore/ipc.h>

#include <chcore/start.h>

#include "base/exit.h"
#include "base/fork.h"
#include "base/thread_pointer.h"
#include "ipc/procmgr.h"

static ipc_handler *traced_handler ZEROED_BY_FORK;

static long trace_and_handle(uint64_t w0, uint64_t w1, uint64_t w2, uint64_t w3, badge_t badge)
{
    usys_trace_call(w0);
    long result = traced_handler(w0, w1, w2, w3, badge);
    usys_trace_return(result);
    return result;
}

static long register_handler(ipc_handler *handler, uint32_t flags)
{
    if (!process_page()->is_tracing)
        return usys_ipc_register_server((uintptr_t)handler, flags);
    if (traced_handler)
        return -EEXIST;
    traced_handler = handler;
    long error = usys_ipc_register_server((uintptr_t)trace_and_handle, flags);
    if (error)
        traced_handler = NULL;
    return error;
}

long ipc_register_server(ipc_handler *handler, uint32_t flags)
{
    long result = flags & IPC_KEEP_AUTHORITY || is_first_process()
                      ? 0
                      : PROCMGR_CALL(renounce, NULL, NULL, NULL);

    if (result >= 0)
        result = register_handler(thread_pointer_wrap(handler), flags & ~IPC_KEEP_AUTHORITY);
    process_is_server |= result == 0;
    return result;
}

long ipc_register_client(ipc_struct_t *connection, cap_t server, uint32_t flags)
{
    uint32_t endpoint = 0;
    long cap = usys_ipc_connect(server, flags, &endpoint);

    if (cap < 0)
        return cap;
    *connection = (ipc_struct_t){
        .entry = slot_base() + SLOT_ENTRIES + (uintptr_t)endpoint * ENTRY_STRIDE,
        .endpoint = endpoint,
        .cap = (cap_t)cap,
    };
    return 0;
}

void ipc_close_connection(ipc_struct_t *connection)
{
    usys_cap_close(connection->cap);
    connection->cap = -1;
}

void ipc_serve_closed(void (*gone)(badge_t badge))
{
    for (;;) {
        badge_t badge = 0;
        if (usys_ipc_wait_closed(&badge, DEADLINE_NEVER) == 0)
            gone(badge);
    }
}

void ipc_return(long result)
{
    if (traced_handler)
        usys_trace_return(result);
    /* The handler was called on an empty stack, so its return address is the topmost word. */
    __asm__ volatile("mov %0, %%rsp; ret" : : "r"(thread_area() + AREA_RECORD - 8), "a"(result));
    __builtin_unreachable();
}
