#include "doorbell.h"

static struct lock lock;
static cap_t subscribers[MAX_ENDPOINTS]; /* by connection; 0, which is CAP_SELF, stands for none */

IPC_SERVER(doorbell, DOORBELL_CALLS)

static void set_subscriber(badge_t badge, cap_t notification)
{
    cap_t *subscriber = &subscribers[badge_endpoint(badge)];

    lock_acquire(&lock);
    if (*subscriber)
        usys_cap_close(*subscriber);
    *subscriber = notification;
    lock_release(&lock);
}

long doorbell_serve_subscribe(struct ipc_request *call, const struct ipc_none *request __unused,
                              struct ipc_none *reply __unused)
{
    cap_t notification = ipc_get_msg_cap(badge_endpoint(call->badge), 0);

    if (notification < 0)
        return notification;
    set_subscriber(call->badge, notification);
    return 0;
}

long doorbell_serve_ring(struct ipc_request *call __unused, const struct ipc_none *request __unused,
                         struct ipc_none *reply __unused)
{
    long told = 0;

    lock_acquire(&lock);
    for (size_t i = 0; i < MAX_ENDPOINTS; i++)
        told += subscribers[i] && usys_notify(subscribers[i]) == 0;
    lock_release(&lock);
    return told;
}

static void unsubscribe(badge_t badge)
{
    set_subscriber(badge, 0);
}

int main(void)
{
    MUST(service_register("doorbell", doorbell_dispatch, IPC_REPORT_CLOSED, NULL));
    ipc_serve_closed(unsubscribe);
}
