/*
 * The pipe server. Pipes live here, and not in memory shared by their ends, because the kernel
 * tells a server when a client has died: so a reader gets its end of file however the writer ends.
 */
#include <stdio.h>

#include <chcore/service.h>

#include "table.h"
#include "watch.h"

IPC_SERVER(pipe, PIPE_CALLS)

long pipe_serve_create(struct ipc_request *call, const struct ipc_none *request __unused,
                       struct pipe_pair *reply)
{
    lock_acquire(&table_lock);
    long result = table_create(call->badge, reply);
    lock_release(&table_lock);
    return result;
}

long pipe_serve_share(struct ipc_request *call, const struct pipe_ticket *request,
                      struct pipe_ticket *reply)
{
    lock_acquire(&table_lock);
    long result = table_share(call->badge, request, reply);
    lock_release(&table_lock);
    return result;
}

long pipe_serve_close(struct ipc_request *call, const struct pipe_request *request,
                      struct ipc_none *reply __unused)
{
    lock_acquire(&table_lock);
    struct hold *hold = table_find(call->badge, request->handle);
    if (hold)
        table_release(hold);
    lock_release(&table_lock);
    return hold ? 0 : -EBADF;
}

long pipe_serve_status(struct ipc_request *call, const struct pipe_request *request,
                       struct pipe_status *reply)
{
    lock_acquire(&table_lock);
    const struct hold *hold = table_find(call->badge, request->handle);
    if (hold)
        *reply = (struct pipe_status){hold->pipe->serial, hold->pipe->length};
    lock_release(&table_lock);
    return hold ? 0 : -EBADF;
}

static void client_gone(badge_t badge)
{
    lock_acquire(&table_lock);
    watch_forget(badge);
    table_release_all(badge);
    lock_release(&table_lock);
}

int main(void)
{
    long error = service_register(PIPE_SERVER, pipe_dispatch, IPC_REPORT_CLOSED, NULL);

    if (error < 0) {
        fprintf(stderr, "pipe: cannot register: %s\n", service_strerror(error));
        return 1;
    }
    ipc_serve_closed(client_gone);
}
