/*
 * Replacing a stock server: a loopback device that logs the traffic through it.
 *
 *     chcore run --add tap:/bin/loopback -c 'httpload -n 100'
 */
#include <chcore/proto/netdev.h>

#include "../example.h"

IPC_SERVER(netdev, NETDEV_CALLS)

static void count_frame(void)
{
    static uint64_t frames;
    uint64_t count = __atomic_add_fetch(&frames, 1, __ATOMIC_RELAXED);
    char line[40];

    if (count % 100 == 0)
        usys_log(line, (size_t)snprintf(line, sizeof(line), "tap: %lu frames", count));
}

long netdev_serve_describe(struct ipc_request *call __unused,
                           const struct ipc_none *request __unused,
                           struct netdev_description *reply)
{
    *reply = (struct netdev_description){.mtu = NETDEV_MTU_MAX, .features = NETDEV_LOCAL};
    return 0;
}

/* The frames that were sent are the frames that arrive, and they are in place already. */
long netdev_serve_exchange(struct ipc_request *call, const struct ipc_none *request __unused,
                           struct ipc_none *reply __unused)
{
    if (call->in_length > call->out_capacity)
        return -ENOBUFS;
    for (size_t offset = 0; offset < call->in_length; count_frame()) {
        size_t length = netdev_frame_length(call->payload, call->in_length, offset, NETDEV_MTU_MAX);
        if (!length)
            return -EINVAL;
        offset += netdev_frame_space(length);
    }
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
    MUST(service_register("loopback", netdev_dispatch, 0, "tcpip"));
    return (int)usys_thread_exit();
}
