/*
 * Stands in for /bin/loopback, as a poor Ethernet link would: small frames, some of them lost,
 * damaged, repeated or reordered, among frames that are no packets at all.
 */
#include <string.h>

#include <chcore/proto/netdev.h>
#include <chcore/service.h>

#define MTU 1500

IPC_SERVER(netdev, NETDEV_CALLS)

/* The stack calls under its lock, so one of each is enough. */
static _Alignas(struct netdev_frame) char sent[IPC_PAYLOAD_BYTES];
static unsigned full_frames;

long netdev_serve_describe(struct ipc_request *call __unused,
                           const struct ipc_none *request __unused,
                           struct netdev_description *reply)
{
    reply->mtu = MTU;
    return 0;
}

/* Gives the copy, or NULL if it does not fit. */
static struct netdev_frame *deliver(struct ipc_request *call, const void *bytes, size_t length)
{
    struct netdev_frame *frame = (void *)((char *)call->payload + call->out_length);

    if (call->out_length + netdev_frame_space(length) > call->out_capacity)
        return NULL;
    frame->length = length;
    memcpy(frame->bytes, bytes, length);
    call->out_length += netdev_frame_space(length);
    return frame;
}

/* Only data is maltreated, and seldom: each loss that needs a time-out costs the test a second. */
static void maltreat(struct ipc_request *call, const struct netdev_frame *frame)
{
    unsigned number = frame->length == MTU ? ++full_frames : 1;

    if (number % 100 == 0) {
        deliver(call, frame->bytes, 3);
        deliver(call, frame->bytes, MTU / 2);
        deliver(call, frame->bytes + 1, MTU - 1);
    }
    if (number % 70 == 0)
        deliver(call, frame->bytes, frame->length);
    if (number == 150 || number == 600)
        return;
    struct netdev_frame *copy = deliver(call, frame->bytes, frame->length);
    if (copy && (number == 300 || number == 450))
        copy->bytes[MTU - 1] ^= 1;
}

long netdev_serve_exchange(struct ipc_request *call, const struct ipc_none *request __unused,
                           struct ipc_none *reply __unused)
{
    const struct netdev_frame *held = NULL;

    memcpy(sent, call->payload, call->in_length);
    for (size_t offset = 0; offset < call->in_length;) {
        const struct netdev_frame *frame = (const void *)(sent + offset);
        offset += netdev_frame_space(frame->length);
        if (!held && offset < call->in_length && full_frames % 90 == 45) {
            held = frame;
            continue;
        }
        maltreat(call, frame);
        if (held)
            maltreat(call, held);
        held = NULL;
    }

    /* A last frame that claims to run far beyond the batch. */
    struct netdev_frame *liar = deliver(call, sent, 0);
    if (liar)
        liar->length = UINT32_MAX;
    return 0;
}

long netdev_serve_wait(struct ipc_request *call __unused, const struct ipc_none *request __unused,
                       struct ipc_none *reply __unused)
{
    return -ENOTSUP;
}

int main(void)
{
    if (service_register("loopback", netdev_dispatch, 0, "tcpip") >= 0)
        usys_thread_exit();
    return 1;
}
