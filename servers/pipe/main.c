/*
 * The pipe server, and its calls on ends of any kind. Pipes and sockets live here, and not in
 * memory shared by their ends, because the kernel tells a server when a client has died: so a
 * reader gets its end of file however the writer ends.
 */
#include <stdio.h>

#include <chcore/service.h>

#include "table.h"

IPC_SERVER(pipe, PIPE_CALLS)

long pipe_serve_share(struct ipc_request *call, const struct pipe_ticket *request,
                      struct pipe_ticket *reply)
{
    table_enter();
    const struct hold *given = ticket_find(request);
    return table_leave(given ? handle_copy(call->badge, given, reply) : -EBADF);
}

long pipe_serve_close(struct ipc_request *call, const struct pipe_request *request,
                      struct ipc_none *reply __unused)
{
    table_enter();
    struct hold *hold = handle_find(call->badge, request->handle);
    if (hold)
        hold_release(hold);
    return table_leave(hold ? 0 : -EBADF);
}

static long transfer(struct ipc_request *call, const struct pipe_request *request, bool writes)
{
    for (;;) {
        struct hold *hold = handle_find(call->badge, request->handle);
        if (!hold || (writes ? !hold->end->kind->write : !hold->end->kind->read))
            return -EBADF;

        struct end *end = hold->end;
        long result = writes ? end->kind->write(end, call) : end->kind->read(end, call);
        if (result != -EAGAIN || !hold_may_wait(hold, request->argument))
            return result;
        result = table_wait(&hold->changed, DEADLINE_NEVER);
        if (result < 0)
            return result;
    }
}

long pipe_serve_read(struct ipc_request *call, const struct pipe_request *request,
                     struct ipc_none *reply __unused)
{
    table_enter();
    return table_leave(transfer(call, request, false));
}

long pipe_serve_write(struct ipc_request *call, const struct pipe_request *request,
                      struct ipc_none *reply __unused)
{
    table_enter();
    return table_leave(transfer(call, request, true));
}

long pipe_serve_status(struct ipc_request *call, const struct pipe_request *request,
                       struct pipe_status *reply)
{
    table_enter();
    const struct hold *hold = handle_find(call->badge, request->handle);
    if (!hold)
        return table_leave(-EBADF);
    reply->device = hold->end->device;
    reply->serial = hold->end->serial;
    reply->pending = hold->end->kind->pending ? hold->end->kind->pending(hold->end) : 0;
    return table_leave(0);
}

long pipe_serve_waiting(struct ipc_request *call, const struct pipe_request *request,
                        struct ipc_none *reply __unused)
{
    table_enter();
    const struct hold *hold = handle_find(call->badge, request->handle);
    if (!hold)
        return table_leave(-EBADF);
    for (struct hold *other = hold->end->holds; other; other = other->next) {
        if (other->opening == hold->opening && request->argument != NET_WAITING_UNCHANGED)
            other->never_waits = request->argument == NET_WAITING_OFF;
    }
    return table_leave(hold->never_waits ? NET_WAITING_OFF : NET_WAITING_ON);
}

long pipe_serve_board(struct ipc_request *call, const struct board_offer *request,
                      struct ipc_none *reply __unused)
{
    table_enter();
    return table_leave(table_accept_board(call->badge, request));
}

static void client_gone(badge_t badge)
{
    table_enter();
    table_forget(badge);
    table_leave(0);
}

int main(void)
{
    if (board_prepare() < 0) {
        fprintf(stderr, "pipe: cannot start: out of memory or threads\n");
        return 1;
    }

    long error = service_register(PIPE_SERVER, pipe_dispatch, IPC_REPORT_CLOSED, NULL);
    if (error < 0) {
        fprintf(stderr, "pipe: cannot register: %s\n", service_strerror(error));
        return 1;
    }
    ipc_serve_closed(client_gone);
}
