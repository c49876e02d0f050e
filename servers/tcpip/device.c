#include "device.h"

#include <string.h>

#include <chcore/proto/netdev.h>
#include <chcore/service.h>

#include <lwip/ip.h>
#include <lwip/netif.h>
#include <lwip/priv/tcp_priv.h>

/* A conversation over loopback ends within a few rounds; only a broken driver reaches this. */
#define SETTLE_ROUNDS 256

enum device_state {
    DEVICE_ABSENT,
    DEVICE_UP,
    DEVICE_FAILED, /* noticed inside lwIP, where its connections cannot yet be ended */
};

struct device {
    struct netif netif;
    const char *driver_name;
    ip4_addr_t address;
    ip4_addr_t netmask;
    enum device_state state;
    uint32_t features;
    ipc_struct_t driver;
    size_t batched;             /* bytes of frames to send */
    struct pbuf *first_arrived; /* linked through `next`, one pbuf a frame */
    struct pbuf *last_arrived;
};

static struct device devices[] = {
    {.driver_name = "loopback", .address = {PP_HTONL(IPADDR_LOOPBACK)}, .netmask = {IPADDR_NONE}},
};

#define DEVICES_END (devices + sizeof(devices) / sizeof(*devices))

/* Without memory the frame is dropped, as by any network card. */
static void keep_frame(struct device *device, const void *bytes, size_t length)
{
    struct pbuf *frame = pbuf_alloc(PBUF_RAW, (u16_t)length, PBUF_RAM);
    if (!frame)
        return;
    memcpy(frame->payload, bytes, length);
    if (device->first_arrived)
        device->last_arrived->next = frame;
    else
        device->first_arrived = frame;
    device->last_arrived = frame;
}

/* Arrivals are only copied out here: lwIP may be running, and its answers need the same buffer. */
static void exchange(struct device *device)
{
    char *batch = ipc_payload_area(&device->driver);
    struct ipc_payload payload = {
        .in = batch, .in_length = device->batched, .out = batch, .out_capacity = IPC_PAYLOAD_BYTES};

    device->batched = 0;
    if (netdev_call_exchange(&device->driver, NULL, NULL, &payload) < 0) {
        device->state = DEVICE_FAILED;
        return;
    }
    for (size_t offset = 0; offset < payload.out_length;) {
        size_t length = netdev_frame_length(batch, payload.out_length, offset, device->netif.mtu);
        if (!length)
            return;
        if (length >= IP_HLEN) /* lwIP reads the header before it looks at the length */
            keep_frame(device, ((struct netdev_frame *)(batch + offset))->bytes, length);
        offset += netdev_frame_space(length);
    }
}

static err_t output(struct netif *netif, struct pbuf *packet, const ip4_addr_t *next_hop __unused)
{
    struct device *device = netif->state;
    size_t space = netdev_frame_space(packet->tot_len);

    if (packet->tot_len > netif->mtu)
        return ERR_VAL;
    if (device->batched + space > IPC_PAYLOAD_BYTES)
        exchange(device);
    if (device->state != DEVICE_UP)
        return ERR_IF;

    struct netdev_frame *frame =
        (void *)((char *)ipc_payload_area(&device->driver) + device->batched);
    unsigned char *next = frame->bytes;
    frame->length = packet->tot_len;
    device->batched += space;
    for (const struct pbuf *part = packet; part; part = part->next) {
        memcpy(next, part->payload, part->len);
        next += part->len;
    }
    return ERR_OK;
}

static void attach(struct device *device)
{
    struct netdev_description description;

    if (service_connect(&device->driver, device->driver_name, 0) < 0)
        return;
    if (netdev_call_describe(&device->driver, NULL, &description, NULL) < 0 ||
        description.mtu < NETDEV_MTU_MIN || description.mtu > NETDEV_MTU_MAX) {
        ipc_close_connection(&device->driver);
        return;
    }
    device->state = DEVICE_UP;
    device->features = description.features;
    device->netif.mtu = (u16_t)description.mtu;
    device->netif.chksum_flags =
        device->features & NETDEV_LOCAL ? NETIF_CHECKSUM_DISABLE_ALL : NETIF_CHECKSUM_ENABLE_ALL;
    netif_set_link_up(&device->netif);
}

/* Its connections end now, so that nobody waits out their retransmissions. Listeners stay. */
static void detach(struct device *device)
{
    device->state = DEVICE_ABSENT;
    ipc_close_connection(&device->driver);
    netif_set_link_down(&device->netif);
    for (struct tcp_pcb *pcb = tcp_active_pcbs, *next; pcb; pcb = next) {
        next = pcb->next;
        if (ip4_addr_cmp(&pcb->local_ip, &device->address))
            tcp_abandon(pcb, 0);
    }
}

/* Not inlined, so that a call which sent nothing does not pay for its registers. */
__attribute__((noinline)) static void settle(struct device *device)
{
    for (unsigned round = 0; device->batched || device->first_arrived; round++) {
        if (device->batched)
            exchange(device);
        if (round == SETTLE_ROUNDS)
            break;

        struct pbuf *frame = device->first_arrived;
        device->first_arrived = NULL;
        while (frame) {
            struct pbuf *next = frame->next;
            frame->next = NULL;
            ip4_input(frame, &device->netif);
            frame = next;
        }
    }
    if (device->state == DEVICE_FAILED)
        detach(device);
}

void devices_settle(void)
{
    for (struct device *device = devices; device < DEVICES_END; device++) {
        if (device->batched || device->first_arrived || device->state == DEVICE_FAILED)
            settle(device);
    }
}

bool devices_have_backlog(void)
{
    for (const struct device *device = devices; device < DEVICES_END; device++) {
        if (device->first_arrived)
            return true;
    }
    return false;
}

static err_t set_up_netif(struct netif *netif)
{
    netif->output = output;
    return ERR_OK;
}

void devices_init(void)
{
    for (struct device *device = devices; device < DEVICES_END; device++) {
        netif_add(&device->netif, &device->address, &device->netmask, NULL, device, set_up_netif,
                  ip4_input);
        netif_set_up(&device->netif);
        attach(device);
    }
}

static struct device *device_towards(const ip_addr_t *host)
{
    for (struct device *device = devices; device < DEVICES_END; device++) {
        if (ip4_addr_netcmp(host, &device->address, &device->netmask))
            return device;
    }
    return NULL;
}

int devices_reach(const ip_addr_t *host)
{
    struct device *device = device_towards(host);
    if (!device)
        return -ENETUNREACH;
    if (device->state == DEVICE_ABSENT)
        attach(device);
    return device->state == DEVICE_UP ? 0 : -ENETDOWN;
}

bool devices_own(const ip_addr_t *host)
{
    const struct device *device = device_towards(host);
    return device && ip4_addr_cmp(host, &device->address);
}

bool devices_local(const ip_addr_t *host)
{
    const struct device *device = device_towards(host);
    return device && device->features & NETDEV_LOCAL;
}
