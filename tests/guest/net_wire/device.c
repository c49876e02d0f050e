/* Stands in for virtio-net: a cable between tcpip, which asks for a description, and a test. */
#include <string.h>

#include <chcore/service.h>

#include "frames.h"

IPC_SERVER(netdev, NETDEV_CALLS)

static struct end {
    size_t size;
    struct event filled;
    char arrived[IPC_PAYLOAD_BYTES];
} ends[2];
static struct lock lock;
static badge_t stack;

long netdev_serve_describe(struct ipc_request *call, const struct ipc_none *request __unused,
                           struct netdev_description *reply)
{
    stack = call->badge;
    *reply = (struct netdev_description){MTU, NETDEV_ETHERNET, {GUEST_MAC}};
    return 0;
}

long netdev_serve_exchange(struct ipc_request *call, const struct ipc_none *request __unused,
                           struct ipc_none *reply __unused)
{
    struct end *near = &ends[call->badge == stack], *far = &ends[call->badge != stack];

    lock_acquire(&lock);
    if (far->size + call->in_length <= sizeof(far->arrived)) {
        memcpy(far->arrived + far->size, call->payload, call->in_length);
        far->size += call->in_length;
        event_signal(&far->filled);
    }
    memcpy(call->payload, near->arrived, near->size);
    call->out_length = near->size;
    near->size = 0;
    lock_release(&lock);
    return 0;
}

long netdev_serve_wait(struct ipc_request *call, const struct ipc_none *request __unused,
                       struct ipc_none *reply __unused)
{
    struct end *near = &ends[call->badge == stack];
    int result = 0;

    lock_acquire(&lock);
    while (!near->size && result == 0)
        result = event_wait(&near->filled, &lock, DEADLINE_NEVER);
    lock_release(&lock);
    return result;
}

int main(void)
{
    if (service_register(DRIVER, netdev_dispatch, 0, NULL) >= 0)
        usys_thread_exit();
    return 1;
}
