#include "device.h"

#include <string.h>

#include <chcore/clock.h>
#include <chcore/proto/netdev.h>
#include <chcore/service.h>

#include <lwip/ip.h>
#include <lwip/netif.h>
#include <lwip/priv/tcp_priv.h>

#include "endpoint.h"
#include "ethernet.h"
#include "prediction.h"
#include "remnant.h"

/* A conversation over loopback ends within a few rounds; only a broken driver reaches this. */
#define SETTLE_ROUNDS 256
#define SEEK_INTERVAL_NS (250 * NS_PER_MS)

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
    size_t longest_frame;
    ipc_struct_t driver;
    size_t batched;             /* bytes of frames to send */
    struct pbuf *first_arrived; /* linked through `next`, one pbuf a frame */
    struct pbuf *last_arrived;
};

static struct device devices[] = {
    {.driver_name = "loopback", .address = {PP_HTONL(IPADDR_LOOPBACK)}, .netmask = {IPADDR_NONE}},
    /* What QEMU's user network gives its guest. There is no gateway. */
    {.driver_name = "virtio-net",
     .address = {PP_HTONL(LWIP_MAKEU32(10, 0, 2, 15))},
     .netmask = {PP_HTONL(LWIP_MAKEU32(255, 255, 255, 0))}},
};

static struct device *const loopback = &devices[0];
static struct device *const ethernet = &devices[1];
static struct device *devices_end = &devices[1]; /* until a driver for `ethernet` is found */

bool devices_are_stirred;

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

/* Hands the batch over, and gives how many bytes of frames have taken its place. */
__attribute__((always_inline)) static inline size_t call_driver(struct device *device, char *batch)
{
    struct ipc_payload payload = {
        .in = batch, .in_length = device->batched, .out = batch, .out_capacity = IPC_PAYLOAD_BYTES};

    device->batched = 0;
    if (netdev_call_exchange(&device->driver, NULL, NULL, &payload) >= 0)
        return payload.out_length;
    device->state = DEVICE_FAILED;
    devices_are_stirred = true;
    return 0;
}

/* Arrivals are only copied out here: lwIP may be running, and its answers need the same buffer. */
__attribute__((always_inline)) static inline void keep_frames(struct device *device,
                                                              const char *batch, size_t size)
{
    for (size_t offset = 0; offset < size;) {
        size_t length = netdev_frame_length(batch, size, offset, device->longest_frame);
        if (!length)
            return;
        if (length >= IP_HLEN) /* lwIP reads the header before it looks at the length */
            keep_frame(device, ((const struct netdev_frame *)(batch + offset))->bytes, length);
        offset += netdev_frame_space(length);
    }
}

__attribute__((always_inline)) static inline void exchange_inline(struct device *device)
{
    char *batch = ipc_payload_area(&device->driver);

    keep_frames(device, batch, call_driver(device, batch));
}

__attribute__((noinline)) static void exchange(struct device *device)
{
    devices_are_stirred = true;
    exchange_inline(device);
}

static inline void *add_frame(struct device *device, size_t length)
{
    struct netdev_frame *frame =
        (void *)((char *)ipc_payload_area(&device->driver) + device->batched);

    frame->length = (uint32_t)length;
    device->batched += netdev_frame_space(length);
    return frame->bytes;
}

static inline bool has_room(const struct device *device, size_t length)
{
    return device->batched + netdev_frame_space(length) <= IPC_PAYLOAD_BYTES;
}

bool devices_have_local_room(size_t length)
{
    return loopback->state == DEVICE_UP && has_room(loopback, length);
}

void *devices_add_local_frame(size_t length)
{
    return add_frame(loopback, length);
}

static err_t send_frame(struct netif *netif, struct pbuf *packet)
{
    struct device *device = netif->state;

    if (packet->tot_len > device->longest_frame)
        return ERR_VAL;
    if (__builtin_expect(!has_room(device, packet->tot_len), 0))
        exchange(device);
    if (device->state != DEVICE_UP)
        return device == loopback ? ERR_IF : ERR_OK;

    void *frame = add_frame(device, packet->tot_len);
    devices_are_stirred = true;
    if (packet->next)
        pbuf_copy_partial(packet, frame, packet->tot_len, 0);
    else
        memcpy(frame, packet->payload, packet->len);
    return ERR_OK;
}

static err_t output(struct netif *netif, struct pbuf *packet, const ip4_addr_t *next_hop __unused)
{
    return send_frame(netif, packet);
}

static size_t header_bytes(const struct device *device)
{
    return device == ethernet ? NETDEV_ETHERNET_HEADER : 0;
}

static bool find_driver(struct device *device, struct netdev_description *description)
{
    if (service_connect(&device->driver, device->driver_name, 0) < 0)
        return false;
    if (netdev_call_describe(&device->driver, NULL, description, NULL) >= 0 &&
        description->mtu >= NETDEV_MTU_MIN &&
        description->mtu <= NETDEV_MTU_MAX - header_bytes(device) &&
        (device == loopback ? !(description->features & NETDEV_ETHERNET)
                            : description->features == NETDEV_ETHERNET))
        return true;
    ipc_close_connection(&device->driver);
    return false;
}

static void attach(struct device *device, const struct netdev_description *description)
{
    device->state = DEVICE_UP;
    device->features = description->features;
    device->longest_frame = description->mtu + header_bytes(device);
    device->netif.mtu = (u16_t)description->mtu;
    device->netif.chksum_flags =
        device->features & NETDEV_LOCAL ? NETIF_CHECKSUM_DISABLE_ALL : NETIF_CHECKSUM_ENABLE_ALL;
    netif_set_link_up(&device->netif);
}

/* For a loopback driver that is not NETDEV_LOCAL, and so leaves connections in TIME_WAIT. */
static err_t input_past_remnants(struct pbuf *packet, struct netif *netif)
{
    if (remnants_admit(packet->payload, packet->len))
        return ip4_input(packet, netif);
    pbuf_free(packet);
    return ERR_OK;
}

static void attach_loopback(void)
{
    struct netdev_description description;

    if (!find_driver(loopback, &description))
        return;
    loopback->netif.input =
        description.features & NETDEV_LOCAL ? prediction_input : input_past_remnants;
    attach(loopback, &description);
}

/* Its connections end now, so that nobody waits out their retransmissions. Listeners stay. */
static void detach_loopback(void)
{
    loopback->state = DEVICE_ABSENT;
    ipc_close_connection(&loopback->driver);
    netif_set_link_down(&loopback->netif);
    for (struct tcp_pcb *pcb = tcp_active_pcbs, *next; pcb; pcb = next) {
        next = pcb->next;
        if (devices_own(&pcb->remote_ip))
            tcp_abandon(pcb, 0);
    }
}

__attribute__((noinline)) static void keep_looped_frames(const char *batch, size_t size)
{
    devices_are_stirred = true;
    keep_frames(loopback, batch, size);
}

__attribute__((always_inline)) inline void devices_loop_back(const struct stream *reader,
                                                             struct ipc_request *call)
{
    if (!loopback->batched)
        return;

    char *batch = ipc_payload_area(&loopback->driver);
    size_t size = call_driver(loopback, batch);
    size_t length = netdev_frame_length(batch, size, 0, loopback->longest_frame);
    if (netdev_frame_space(length) != size || loopback->first_arrived ||
        !(loopback->features & NETDEV_LOCAL) ||
        !prediction_receive(((const struct netdev_frame *)batch)->bytes, length, reader, call))
        keep_looped_frames(batch, size);
}

static inline void feed_lwip(struct device *device)
{
    struct pbuf *frame = device->first_arrived;

    device->first_arrived = NULL;
    while (frame) {
        struct pbuf *next = frame->next;
        frame->next = NULL;
        device->netif.input(frame, &device->netif);
        frame = next;
    }
}

static inline bool is_busy(const struct device *device)
{
    return device->batched || device->first_arrived;
}

__attribute__((always_inline)) static inline void settle(struct device *device)
{
    for (unsigned round = 0; is_busy(device); round++) {
        if (device->batched)
            exchange_inline(device);
        if (round == SETTLE_ROUNDS)
            break;
        feed_lwip(device);
    }
}

/* One device's arrivals can fill the other's batch, which must not outlast this thread's turn. */
__attribute__((noinline)) void devices_settle(void)
{
    if (__builtin_expect(is_busy(ethernet), 0))
        settle(ethernet);
    settle(loopback);
    if (loopback->state == DEVICE_FAILED)
        detach_loopback();
    if (ethernet->batched)
        exchange(ethernet);
    devices_are_stirred = is_busy(loopback) || ethernet->first_arrived;
}

bool devices_have_backlog(void)
{
    for (const struct device *device = devices; device < devices_end; device++) {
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

static void add_netif(struct device *device)
{
    netif_add(&device->netif, &device->address, &device->netmask, NULL, device, set_up_netif,
              ip4_input);
    netif_set_up(&device->netif);
}

void devices_init(void)
{
    add_netif(loopback);
    attach_loopback();
}

/* On a machine without a card, the thread sleeps here for good. */
static void seek_ethernet(void)
{
    struct netdev_description description;

    lock_release(&stack_lock);
    while (service_await(ethernet->driver_name) < 0 || !find_driver(ethernet, &description))
        usys_sleep(deadline_after(SEEK_INTERVAL_NS));
    lock_acquire(&stack_lock);
    if (devices_end == ethernet) {
        add_netif(devices_end++);
        ethernet_set_up(&ethernet->netif, send_frame, &loopback->netif);
    }
    attach(ethernet, &description);
    ethernet_attach(&ethernet->netif, description.address);
}

/* Only this thread closes the connection, so it can wait there without the lock. */
void devices_await_frames(void)
{
    if (ethernet->state == DEVICE_ABSENT) {
        seek_ethernet();
        return;
    }

    bool is_up = ethernet->state == DEVICE_UP;
    lock_release(&stack_lock);
    if (!is_up || netdev_call_wait(&ethernet->driver, NULL, NULL, NULL) < 0) {
        usys_sleep(deadline_after(SEEK_INTERVAL_NS)); /* or a driver that only fails would spin */
        lock_acquire(&stack_lock);
        ethernet->state = DEVICE_ABSENT;
        ipc_close_connection(&ethernet->driver);
        return;
    }
    lock_acquire(&stack_lock);
    exchange(ethernet);
}

static struct device *device_towards(const ip_addr_t *host)
{
    for (struct device *device = devices; device < devices_end; device++) {
        if (ip4_addr_netcmp(host, &device->address, &device->netmask))
            return device;
    }
    return NULL;
}

void devices_check(const ip_addr_t *host)
{
    struct netdev_description description;

    if (devices_own(host) && loopback->state == DEVICE_UP &&
        netdev_call_describe(&loopback->driver, NULL, &description, NULL) < 0)
        detach_loopback();
}

int devices_reach(const ip_addr_t *host)
{
    const struct device *device = devices_own(host) ? loopback : device_towards(host);

    if (!device)
        return -ENETUNREACH;
    if (device == loopback && device->state == DEVICE_ABSENT)
        attach_loopback();
    return device->state == DEVICE_UP ? 0 : -ENETDOWN;
}

size_t devices_mtu(const ip_addr_t *host)
{
    const struct device *device = device_towards(host);
    return device ? device->netif.mtu : 0;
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
