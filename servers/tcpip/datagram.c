#include "datagram.h"

#include <string.h>

#include <lwip/icmp.h>
#include <lwip/inet_chksum.h>
#include <lwip/raw.h>
#include <lwip/udp.h>

#include "device.h"

/* Charged to the buffer beside a datagram's bytes, so that empty ones fill it too. */
#define MESSAGE_OVERHEAD 256

struct message {
    struct message *next;
    struct pbuf *data;
    struct net_address from;
};

struct datagram {
    struct endpoint endpoint;
    struct udp_pcb *pcb;
    struct message *first;
    struct message *last;
    size_t charged;
};

static struct datagram *as_datagram(const struct endpoint *endpoint)
{
    return (struct datagram *)endpoint;
}

static bool is_connected(const struct udp_pcb *pcb)
{
    return udp_is_flag_set(pcb, UDP_FLAGS_CONNECTED);
}

static void on_received(void *argument, struct udp_pcb *pcb __unused, struct pbuf *data,
                        const ip_addr_t *host, u16_t port)
{
    struct datagram *datagram = argument;
    size_t charged = datagram->charged + data->tot_len + MESSAGE_OVERHEAD;
    struct message *message =
        charged <= NET_DATAGRAM_BUFFER_BYTES ? port_allocate(sizeof(*message)) : NULL;

    if (!message) {
        pbuf_free(data);
        return;
    }
    *message = (struct message){.data = data, .from = address_from_lwip(host, port)};
    if (datagram->first)
        datagram->last->next = message;
    else
        datagram->first = message;
    datagram->last = message;
    datagram->charged = charged;
    endpoint_arrived(&datagram->endpoint);
}

static void drop_first(struct datagram *datagram)
{
    struct message *message = datagram->first;

    datagram->first = message->next;
    datagram->charged -= message->data->tot_len + MESSAGE_OVERHEAD;
    pbuf_free(message->data);
    port_free(message);
}

static u8_t on_icmp(void *argument, struct raw_pcb *raw, struct pbuf *packet,
                    const ip_addr_t *from);

/* Only from the first datagram socket on, as lwIP then offers every packet to the raw pcb. */
static bool listen_for_refusals(void)
{
    static struct raw_pcb *raw;

    if (!raw) {
        raw = raw_new(IP_PROTO_ICMP);
        if (raw)
            raw_recv(raw, on_icmp, NULL);
    }
    return raw != NULL;
}

static struct endpoint *datagram_open(void)
{
    if (!listen_for_refusals())
        return NULL;
    struct datagram *datagram = port_allocate(sizeof(*datagram));
    if (!datagram)
        return NULL;
    *datagram = (struct datagram){
        .endpoint = {.protocol = &datagram_protocol, .handle = NO_HANDLE},
        .pcb = udp_new(),
    };
    if (!datagram->pcb) {
        port_free(datagram);
        return NULL;
    }
    udp_recv(datagram->pcb, on_received, datagram);
    return &datagram->endpoint;
}

static void datagram_close(struct endpoint *endpoint, bool reset __unused)
{
    struct datagram *datagram = as_datagram(endpoint);

    udp_remove(datagram->pcb);
    while (datagram->first)
        drop_first(datagram);
    port_free(datagram);
}

static int datagram_bind(struct endpoint *endpoint, struct net_address address)
{
    struct udp_pcb *pcb = as_datagram(endpoint)->pcb;

    if (pcb->local_port)
        return -EINVAL;
    return errno_from_lwip(udp_bind(pcb, &(ip_addr_t){address.host}, lwip_ntohs(address.port)));
}

static int datagram_connect(struct endpoint *endpoint, struct net_address address)
{
    struct udp_pcb *pcb = as_datagram(endpoint)->pcb;
    ip_addr_t host = {address.host};

    if (!address.present) {
        udp_disconnect(pcb);
        return 0;
    }
    int error = devices_reach(&host);
    return error ? error : errno_from_lwip(udp_connect(pcb, &host, lwip_ntohs(address.port)));
}

int datagram_send(struct endpoint *endpoint, const void *bytes, size_t size, struct net_address to)
{
    struct udp_pcb *pcb = as_datagram(endpoint)->pcb;

    if (!to.present && !is_connected(pcb))
        return -EDESTADDRREQ;
    if (to.present && !to.port)
        return -EINVAL;
    if (size > NET_DATAGRAM_MAX)
        return -EMSGSIZE;
    if (endpoint->error)
        return endpoint_take_error(endpoint);
    if (endpoint->shut & NET_SHUT_WRITE)
        return -EPIPE;

    ip_addr_t host = to.present ? (ip_addr_t){to.host} : pcb->remote_ip;
    int error = devices_reach(&host);
    if (error)
        return error;
    if (IP_HLEN + UDP_HLEN + size > devices_mtu(&host))
        return -EMSGSIZE;
    struct pbuf *data = pbuf_alloc(PBUF_TRANSPORT, (u16_t)size, PBUF_RAM);
    if (!data)
        return -ENOBUFS;
    MEMCPY(data->payload, bytes, size);
    err_t verdict =
        udp_sendto(pcb, data, &host, to.present ? lwip_ntohs(to.port) : pcb->remote_port);
    pbuf_free(data);
    return verdict == ERR_OK ? (int)size : errno_from_lwip(verdict);
}

int datagram_receive(struct endpoint *endpoint, struct ipc_request *into, bool peek,
                     struct net_address *from)
{
    struct datagram *datagram = as_datagram(endpoint);
    const struct message *message = datagram->first;

    if (endpoint->error)
        return endpoint_take_error(endpoint);
    if (!message)
        return endpoint->shut & NET_SHUT_READ ? 0 : -EAGAIN;

    size_t size = message->data->tot_len;
    into->out_length = pbuf_copy_partial(message->data, into->payload,
                                         (u16_t)LWIP_MIN(size, into->out_capacity), 0);
    *from = message->from;
    if (!peek)
        drop_first(datagram);
    return (int)size;
}

/* As on Linux, it takes effect even when it fails: programs use that to end a blocked receive. */
static int datagram_shutdown(struct endpoint *endpoint, unsigned how)
{
    endpoint->shut |= how;
    return is_connected(as_datagram(endpoint)->pcb) ? 0 : -ENOTCONN;
}

static int datagram_name(struct endpoint *endpoint, bool peer, struct net_address *address)
{
    const struct udp_pcb *pcb = as_datagram(endpoint)->pcb;

    if (peer) {
        *address = address_from_lwip(&pcb->remote_ip, pcb->remote_port);
        return is_connected(pcb) ? 0 : -ENOTCONN;
    }
    const struct netif *route =
        is_connected(pcb) && ip4_addr_isany_val(pcb->local_ip) ? ip4_route(&pcb->remote_ip) : NULL;
    *address = address_from_lwip(route ? netif_ip4_addr(route) : &pcb->local_ip, pcb->local_port);
    return 0;
}

static int datagram_get_option(struct endpoint *endpoint, enum net_option option)
{
    const struct message *message = as_datagram(endpoint)->first;

    switch (option) {
    case NET_SEND_BUFFER:
        return NET_DATAGRAM_MAX;
    case NET_RECEIVE_BUFFER:
        return NET_DATAGRAM_BUFFER_BYTES;
    case NET_OWED_BYTES:
        return 0;
    case NET_READABLE_BYTES:
        return message ? message->data->tot_len : 0;
    default:
        return -ENOPROTOOPT;
    }
}

static int datagram_set_option(struct endpoint *endpoint, enum net_option option, bool on __unused)
{
    as_datagram(endpoint)->pcb->so_options = endpoint->options;
    return option == NET_NO_DELAY ? -ENOPROTOOPT : 0;
}

static unsigned datagram_readiness(const struct endpoint *endpoint)
{
    bool readable = as_datagram(endpoint)->first || endpoint->shut & NET_SHUT_READ;
    bool hung_up = endpoint->shut == (NET_SHUT_READ | NET_SHUT_WRITE);
    return POLLOUT | (readable ? POLLIN : 0) | (hung_up ? POLLHUP : 0);
}

const struct protocol datagram_protocol = {
    .open = datagram_open,
    .close = datagram_close,
    .bind = datagram_bind,
    .connect = datagram_connect,
    .shutdown = datagram_shutdown,
    .name = datagram_name,
    .get_option = datagram_get_option,
    .set_option = datagram_set_option,
    .readiness = datagram_readiness,
};

/* An ICMP error quotes the start of the packet that caused it. This stack sends no IP options. */
struct refusal {
    struct icmp_echo_hdr icmp;
    struct ip_hdr ip;
    struct udp_hdr udp;
};

/* lwIP ignores "port unreachable". Gives 0 to let it see the packet all the same. */
static u8_t on_icmp(void *argument __unused, struct raw_pcb *raw __unused, struct pbuf *packet,
                    const ip_addr_t *from)
{
    struct refusal refusal;

    if (pbuf_copy_partial(packet, &refusal, sizeof(refusal), ip_current_header_tot_len()) !=
            sizeof(refusal) ||
        refusal.icmp.type != ICMP_DUR || refusal.icmp.code != ICMP_DUR_PORT ||
        IPH_HL_BYTES(&refusal.ip) != IP_HLEN || IPH_PROTO(&refusal.ip) != IP_PROTO_UDP ||
        refusal.ip.dest.addr != from->addr)
        return 0;
    /* A sound IP header sums to zero, so the whole packet does if its ICMP part is sound too. */
    if (!devices_local(from) && inet_chksum_pbuf(packet) != 0)
        return 0;

    for (const struct udp_pcb *pcb = udp_pcbs; pcb; pcb = pcb->next) {
        if (is_connected(pcb) && ip4_addr_cmp(&pcb->remote_ip, from) &&
            pcb->remote_port == lwip_ntohs(refusal.udp.dest) &&
            pcb->local_port == lwip_ntohs(refusal.udp.src)) {
            struct endpoint *endpoint = pcb->recv_arg;
            endpoint->error = ECONNREFUSED;
            endpoint_changed(endpoint);
        }
    }
    return 0;
}
