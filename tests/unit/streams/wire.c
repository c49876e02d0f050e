#include "wire.h"

#include <string.h>

#include <chcore/proto/netdev.h>

#include <lwip/inet_chksum.h>
#include <lwip/priv/tcp_priv.h>
#include <lwip/prot/etharp.h>
#include <lwip/prot/ethernet.h>
#include <lwip/prot/ip.h>
#include <lwip/prot/ip4.h>

#include "system.h"

#define ETHERNET_MTU 1500

IPC_SERVER(netdev, NETDEV_CALLS)

struct wire_faults wire_faults;
struct wire_counts wire_counts;

struct frame {
    struct eth_hdr ethernet;
    union {
        struct etharp_hdr arp;
        struct ip_hdr ip;
        char bytes[ETHERNET_MTU];
    };
};

static struct flight {
    struct flight *next;
    deadline_t lands_at;
    size_t length;
    struct frame frame;
} * first_to_land;

static struct event launched;
static const struct eth_addr mirror_address = {{2, 0, 0, 0, 0, 2}};

static struct tcp_hdr *segment_of(struct ip_hdr *ip)
{
    return (struct tcp_hdr *)(ip + 1);
}

static size_t data_bytes(struct ip_hdr *ip)
{
    return lwip_ntohs(IPH_LEN(ip)) - IP_HLEN - TCPH_HDRLEN_BYTES(segment_of(ip));
}

static bool overruns(const struct tcp_hdr *segment, size_t length)
{
    for (const struct tcp_pcb *pcb = tcp_active_pcbs; pcb; pcb = pcb->next) {
        if (pcb->local_port == lwip_ntohs(segment->dest) &&
            pcb->remote_port == lwip_ntohs(segment->src))
            return TCP_SEQ_GT(lwip_ntohl(segment->seqno) + length, pcb->rcv_nxt + pcb->rcv_wnd);
    }
    return false;
}

static void count(struct ip_hdr *ip)
{
    const struct tcp_hdr *segment = segment_of(ip);
    size_t length = data_bytes(ip) + (TCPH_FLAGS(segment) & TCP_FIN ? 1 : 0);
    bool is_empty = !length && !(TCPH_FLAGS(segment) & TCP_SYN);

    wire_counts.overruns += length && overruns(segment, length);
    wire_counts.segments++;
    wire_counts.predicted += IPH_OFFSET(ip) == PP_HTONS(IP_DF); /* which lwIP never sets */
    wire_counts.empty_in_a_row = is_empty ? wire_counts.empty_in_a_row + 1 : 0;
}

static void launch(const struct frame *frame, size_t length, unsigned most_delay_ms)
{
    struct flight *flight = malloc(sizeof(*flight));
    struct flight **link = &first_to_land;

    flight->lands_at = deadline_after((1 + random_below(most_delay_ms + 1)) * NS_PER_MS);
    flight->length = length;
    memcpy(&flight->frame, frame, length);
    while (*link && (*link)->lands_at <= flight->lands_at)
        link = &(*link)->next;
    flight->next = *link;
    *link = flight;
    event_signal(&launched);
}

static void answer_arp(struct frame *frame, size_t length)
{
    const struct etharp_hdr question = frame->arp;
    const uint32_t mirror = MIRROR_HOST;

    if (memcmp(&question.dipaddr, &mirror, sizeof(mirror)) != 0)
        return;
    frame->arp.opcode = PP_HTONS(ARP_REPLY);
    frame->arp.shwaddr = mirror_address;
    frame->arp.sipaddr = question.dipaddr;
    frame->arp.dhwaddr = question.shwaddr;
    frame->arp.dipaddr = question.sipaddr;
    launch(frame, length, 0);
}

static void mend_checksums(struct ip_hdr *ip)
{
    struct tcp_hdr *segment = segment_of(ip);
    u16_t length = lwip_ntohs(IPH_LEN(ip)) - IP_HLEN;
    struct pbuf data = {.payload = segment, .len = length, .tot_len = length};

    IPH_CHKSUM_SET(ip, 0);
    IPH_CHKSUM_SET(ip, inet_chksum(ip, IP_HLEN));
    segment->chksum = 0;
    segment->chksum = inet_chksum_pseudo(&data, IP_PROTO_TCP, length, &(ip4_addr_t){ip->src.addr},
                                         &(ip4_addr_t){ip->dest.addr});
}

static bool happens(unsigned percent)
{
    return percent && random_below(100) < percent;
}

static void distort(struct ip_hdr *ip)
{
    if (data_bytes(ip) && happens(wire_faults.cut_percent)) {
        IPH_LEN_SET(ip, lwip_htons(lwip_ntohs(IPH_LEN(ip)) - random_below(data_bytes(ip))));
        TCPH_UNSET_FLAG(segment_of(ip), TCP_FIN);
        mend_checksums(ip);
    }
    if (happens(wire_faults.boast_percent)) {
        segment_of(ip)->wnd = PP_HTONS(TCP_WND);
        mend_checksums(ip);
    }
}

/* Checksums are sums, so they stay right when the two addresses change places. */
static void reflect(const void *bytes, size_t length)
{
    struct frame frame;

    memcpy(&frame, bytes, length);
    frame.ethernet.dest = frame.ethernet.src;
    frame.ethernet.src = mirror_address;
    if (frame.ethernet.type == PP_HTONS(ETHTYPE_ARP)) {
        answer_arp(&frame, length);
        return;
    }
    count(&frame.ip);
    frame.ip.dest = frame.ip.src;
    frame.ip.src.addr = MIRROR_HOST;
    distort(&frame.ip);
    if (!happens(wire_faults.lost_percent))
        launch(&frame, length, wire_faults.most_delay_ms);
    if (happens(wire_faults.repeated_percent))
        launch(&frame, length, wire_faults.most_delay_ms);
}

/* The frame goes back from where it lies. To lose it, it is made into one that lwIP drops. */
static void loop_back(struct ip_hdr *ip)
{
    count(ip);
    if (happens(wire_faults.lost_percent))
        IPH_VHL_SET(ip, 0, 0);
}

static bool has_landed(void)
{
    return first_to_land && first_to_land->lands_at <= clock_now();
}

static void deliver(struct ipc_request *call)
{
    while (has_landed() &&
           call->out_length + netdev_frame_space(first_to_land->length) <= call->out_capacity) {
        struct flight *flight = first_to_land;
        struct netdev_frame *frame = (void *)((char *)call->payload + call->out_length);
        frame->length = (uint32_t)flight->length;
        memcpy(frame->bytes, &flight->frame, flight->length);
        call->out_length += netdev_frame_space(flight->length);
        first_to_land = flight->next;
        free(flight);
    }
}

long netdev_serve_exchange(struct ipc_request *call, const struct ipc_none *request __unused,
                           struct ipc_none *reply __unused)
{
    bool is_loopback = badge_endpoint(call->badge) == TO_LOOPBACK;

    for (size_t offset = 0; offset < call->in_length;) {
        struct netdev_frame *frame = (void *)((char *)call->payload + offset);
        if (is_loopback)
            loop_back((struct ip_hdr *)frame->bytes);
        else
            reflect(frame->bytes, frame->length);
        offset += netdev_frame_space(frame->length);
    }
    if (is_loopback)
        call->out_length = call->in_length;
    else
        deliver(call);
    return 0;
}

long netdev_serve_wait(struct ipc_request *call __unused, const struct ipc_none *request __unused,
                       struct ipc_none *reply __unused)
{
    struct lock lock = {LOCK_HELD};

    while (!has_landed())
        event_wait(&launched, &lock, first_to_land ? first_to_land->lands_at : DEADLINE_NEVER);
    return 0;
}

long netdev_serve_describe(struct ipc_request *call, const struct ipc_none *request __unused,
                           struct netdev_description *reply)
{
    if (badge_endpoint(call->badge) == TO_LOOPBACK)
        *reply = (struct netdev_description){.mtu = NETDEV_MTU_MAX, .features = NETDEV_LOCAL};
    else
        *reply = (struct netdev_description){ETHERNET_MTU, NETDEV_ETHERNET, {2, 0, 0, 0, 0, 1}};
    return 0;
}
