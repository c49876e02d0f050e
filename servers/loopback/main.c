/*
 * The loopback device: every frame that is sent arrives at once. A call's buffer serves both
 * directions, so the frames go back from where they lie, unread, and the driver keeps no state.
 */
#include <stdio.h>

#include <chcore/proto/netdev.h>
#include <chcore/service.h>

IPC_SERVER(netdev, NETDEV_CALLS)

long netdev_serve_describe(struct ipc_request *call __unused,
                           const struct ipc_none *request __unused,
                           struct netdev_description *reply)
{
    *reply = (struct netdev_description){.mtu = NETDEV_MTU_MAX, .features = NETDEV_LOCAL};
    return 0;
}

long netdev_serve_exchange(struct ipc_request *call, const struct ipc_none *request __unused,
                           struct ipc_none *reply __unused)
{
    if (call->in_length > call->out_capacity)
        return -ENOBUFS;
    call->out_length = call->in_length;
    return 0;
}

long netdev_serve_wait(struct ipc_request *call __unused, const struct ipc_none *request __unused,
                       struct ipc_none *reply __unused)
{
    return -ENOTSUP;
}

int main(void)
{
    /* Its registers hold nothing but what its one client gave it. */
    long error = service_register("loopback", netdev_dispatch, IPC_KEEP_REGISTERS, "tcpip");
    if (error < 0) {
        fprintf(stderr, "loopback: cannot register: %s\n", service_strerror(error));
        return 1;
    }
    usys_thread_exit();
    return 1;
}
