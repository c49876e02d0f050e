#include "lease.h"

static struct lock lock;
static struct event freed;
static badge_t holder; /* 0 for nobody. A badge cannot be forged */
static bool was_abandoned;

IPC_SERVER(lease, LEASE_CALLS)

long lease_serve_take(struct ipc_request *call, const struct ipc_none *request __unused,
                      struct ipc_none *reply __unused)
{
    long result = 0;

    lock_acquire(&lock);
    /* If this client dies while it waits, the wait fails and its thread leaves in good order. */
    while (holder && result == 0)
        result = event_wait(&freed, &lock, DEADLINE_NEVER);
    if (result == 0) {
        holder = call->badge;
        result = was_abandoned;
    }
    lock_release(&lock);
    return result;
}

static long release(badge_t badge, bool is_abandoned)
{
    lock_acquire(&lock);
    bool holds = holder == badge;
    if (holds) {
        holder = 0;
        was_abandoned = is_abandoned;
        event_broadcast(&freed);
    }
    lock_release(&lock);
    return holds ? 0 : -EPERM;
}

long lease_serve_give(struct ipc_request *call, const struct ipc_none *request __unused,
                      struct ipc_none *reply __unused)
{
    return release(call->badge, false);
}

/* Runs after the client's last call has left this server. */
static void client_gone(badge_t badge)
{
    release(badge, true);
}

int main(void)
{
    MUST(service_register("lease", lease_dispatch, IPC_REPORT_CLOSED, NULL));
    ipc_serve_closed(client_gone);
}
