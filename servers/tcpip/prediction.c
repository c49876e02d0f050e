#include "prediction.h"

#include <string.h>

#include <lwip/priv/tcp_priv.h>

#include "device.h"
#include "twin_copy.h"

#define IP_VERSION_AND_LENGTH 0x45
#define PLAIN_ACK PP_HTONS(TCP_HLEN / 4 << 12 | TCP_ACK) /* a header without options */

struct headers {
    struct ip_hdr ip;
    struct tcp_hdr tcp;
};

static inline bool may_send_at_once(const struct tcp_pcb *pcb, size_t size)
{
    size_t in_flight = pcb->snd_nxt - pcb->lastack + size;

    return !pcb->unsent && size <= pcb->mss && size <= pcb->snd_buf && in_flight <= pcb->snd_wnd &&
           in_flight <= pcb->cwnd && pcb->snd_queuelen < TCP_SND_QUEUELEN;
}

static inline struct tcp_seg *make_segment(const struct tcp_pcb *pcb, uint16_t size)
{
    struct pbuf *buffer = pbuf_alloc(PBUF_IP, TCP_HLEN + size, PBUF_RAM);
    if (!buffer)
        return NULL;

    struct tcp_seg *segment = memp_malloc(MEMP_TCP_SEG);
    if (!segment) {
        pbuf_free(buffer);
        return NULL;
    }
    *segment = (struct tcp_seg){.p = buffer, .len = size, .tcphdr = buffer->payload};
    *segment->tcphdr = (struct tcp_hdr){
        .src = lwip_htons(pcb->local_port),
        .dest = lwip_htons(pcb->remote_port),
        .seqno = lwip_htonl(pcb->snd_nxt),
        .ackno = lwip_htonl(pcb->rcv_nxt),
        ._hdrlen_rsvd_flags = PLAIN_ACK | PP_HTONS(TCP_PSH),
        .wnd = lwip_htons(pcb->rcv_ann_wnd),
    };
    return segment;
}

/* What tcp_write and tcp_output do to the connection, between them. */
static inline void count_as_sent(struct tcp_pcb *pcb, struct tcp_seg *segment, uint16_t size)
{
    struct tcp_seg **end = &pcb->unacked;

    while (*end)
        end = &(*end)->next;
    *end = segment;
    pcb->snd_lbb = pcb->snd_nxt += size;
    pcb->snd_buf -= size;
    pcb->snd_queuelen++;
    pcb->rcv_ann_right_edge = pcb->rcv_nxt + pcb->rcv_ann_wnd;
    pcb->persist_backoff = 0;
    if (pcb->rtime < 0)
        pcb->rtime = 0;
    tcp_clear_flags(pcb, TF_ACK_DELAY | TF_ACK_NOW | TF_NAGLEMEMERR);
}

__attribute__((always_inline)) inline bool prediction_send(struct stream *stream, const void *bytes,
                                                           size_t size)
{
    struct tcp_pcb *pcb = stream->pcb;
    size_t length = sizeof(struct headers) + size;

    if (!stream->is_local || !may_send_at_once(pcb, size) || !devices_have_local_room(length))
        return false;
    struct tcp_seg *segment = make_segment(pcb, (uint16_t)size);
    if (!segment)
        return false;
    count_as_sent(pcb, segment, (uint16_t)size);

    struct headers *packet = devices_add_local_frame(length);
    packet->ip = (struct ip_hdr){
        ._v_hl = IP_VERSION_AND_LENGTH,
        ._len = lwip_htons((uint16_t)length),
        ._offset = PP_HTONS(IP_DF),
        ._ttl = TCP_TTL,
        ._proto = IP_PROTO_TCP,
        .src = {pcb->local_ip.addr},
        .dest = {pcb->remote_ip.addr},
    };
    packet->tcp = *segment->tcphdr;
    twin_copy((struct twin_copy){(char *)(segment->tcphdr + 1), (char *)(packet + 1), bytes}, size);
    return true;
}

/* A whole packet of TCP, without options of IP's. */
static inline bool is_plain_packet(const struct ip_hdr *header, size_t length)
{
    return header->_v_hl == IP_VERSION_AND_LENGTH && header->_proto == IP_PROTO_TCP &&
           header->_len == lwip_htons((uint16_t)length) && !(header->_offset & ~PP_HTONS(IP_DF));
}

static inline bool is_plain_segment(const struct headers *headers, size_t length)
{
    return (headers->tcp._hdrlen_rsvd_flags & ~PP_HTONS(TCP_PSH)) == PLAIN_ACK &&
           is_plain_packet(&headers->ip, length);
}

static inline struct tcp_pcb *find_established(const struct headers *headers)
{
    uint16_t local = lwip_ntohs(headers->tcp.dest);
    uint16_t remote = lwip_ntohs(headers->tcp.src);
    struct tcp_pcb *pcb = *TCP_BUCKET(local, remote);

    while (pcb && (pcb->remote_port != remote || pcb->local_port != local ||
                   pcb->remote_ip.addr != headers->ip.src.addr ||
                   pcb->local_ip.addr != headers->ip.dest.addr))
        pcb = pcb->bucket_next;
    return pcb && pcb->state == ESTABLISHED ? pcb : NULL;
}

static inline bool is_predicted(const struct tcp_pcb *pcb, const struct tcp_hdr *header,
                                size_t size)
{
    return lwip_ntohl(header->seqno) == pcb->rcv_nxt && lwip_ntohl(header->ackno) == pcb->snd_nxt &&
           size <= pcb->rcv_wnd && !pcb->unsent && !pcb->ooseq &&
           !(pcb->flags & (TF_INFR | TF_RTO));
}

/*
 * Everything is acknowledged. The congestion window does not grow, since a connection that had
 * nothing waiting was not held back by it.
 */
static inline void take_acknowledgement(struct stream *stream, struct tcp_pcb *pcb)
{
    struct tcp_seg *segment = pcb->unacked;

    if (!segment)
        return;
    bool lacked_room = !stream_has_room(pcb);
    pcb->unacked = NULL;
    pcb->lastack = pcb->snd_nxt;
    pcb->snd_buf = TCP_SND_BUF;
    pcb->snd_queuelen = 0;
    pcb->rtime = -1;
    pcb->rttest = 0;
    pcb->nrtx = 0;
    pcb->dupacks = 0;
    if (lacked_room)
        endpoint_gained(&stream->endpoint, POLLOUT);
    tcp_segs_free(segment);
}

static inline void take_header(struct tcp_pcb *pcb, uint16_t window, uint16_t size)
{
    pcb->tmr = tcp_ticks;
    pcb->keep_cnt_sent = 0;
    pcb->snd_wnd = window;
    if (pcb->snd_wnd_max < window)
        pcb->snd_wnd_max = window;
    pcb->snd_wl1 = pcb->rcv_nxt;
    pcb->snd_wl2 = pcb->snd_nxt;
    pcb->rcv_nxt += size;
    tcp_ack(pcb);
}

/* Where the bytes are to go: to a reader that waits for them, or to the stream's queue. */
static inline void *make_place(struct stream *stream, struct tcp_pcb *pcb, uint16_t size,
                               const struct stream *reader, struct ipc_request *call)
{
    if (stream == reader && !stream->received.size && size <= call->out_capacity) {
        call->out_length = size;
        return call->payload;
    }

    void *place = byte_queue_extend(&stream->received, size);
    if (place) {
        pcb->rcv_wnd -= size;
        endpoint_arrived(&stream->endpoint);
    }
    return place;
}

__attribute__((always_inline)) inline bool prediction_receive(const void *packet, size_t length,
                                                              const struct stream *reader,
                                                              struct ipc_request *call)
{
    struct headers headers;

    if (length <= sizeof(headers))
        return false;
    memcpy(&headers, packet, sizeof(headers));
    __asm__ volatile("" : "+m"(headers)); /* checks must see the copy */

    uint16_t size = (uint16_t)(length - sizeof(headers));
    struct tcp_pcb *pcb = is_plain_segment(&headers, length) ? find_established(&headers) : NULL;
    struct stream *stream = pcb ? pcb->callback_arg : NULL;
    if (!stream || stream->endpoint.shut || !is_predicted(pcb, &headers.tcp, size))
        return false;
    void *place = make_place(stream, pcb, size, reader, call);
    if (!place)
        return false;

    memcpy(place, (const struct headers *)packet + 1, size);
    take_header(pcb, lwip_ntohs(headers.tcp.wnd), size);
    take_acknowledgement(stream, pcb);
    if (tcp_update_rcv_ann_wnd(pcb) >= TCP_WND_UPDATE_THRESHOLD)
        tcp_ack_now(pcb);
    if (pcb->flags & TF_ACK_NOW)
        tcp_output(pcb);
    return true;
}

err_t prediction_input(struct pbuf *packet, struct netif *netif)
{
    const struct ip_hdr *header = packet->payload;

    if (!is_plain_packet(header, packet->len) || header->src.addr != PP_HTONL(IPADDR_LOOPBACK) ||
        header->dest.addr != PP_HTONL(IPADDR_LOOPBACK))
        return ip4_input(packet, netif);
    ip_data = (struct ip_globals){
        .current_netif = netif,
        .current_input_netif = netif,
        .current_ip4_header = header,
        .current_ip_header_tot_len = IP_HLEN,
        .current_iphdr_src = {PP_HTONL(IPADDR_LOOPBACK)},
        .current_iphdr_dest = {PP_HTONL(IPADDR_LOOPBACK)},
    };
    packet->payload = (char *)packet->payload + IP_HLEN;
    packet->len = packet->tot_len = packet->len - IP_HLEN;
    tcp_input(packet, netif);
    return ERR_OK;
}
