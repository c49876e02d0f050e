#include "remnant.h"

#include <lwip/priv/tcp_priv.h>

#include "device.h"

#define CLOSING_MAX 512
#define CLOSING_COUNT_INTERVAL 64 /* counting walks every connection, so it is done seldom */
#define TIME_WAIT_MAX 64
#define HANDSHAKE_TICKS (1500 / TCP_SLOW_INTERVAL) /* when others wait; else lwIP allows 20 s */

/* The mark of a remnant, and also what lwIP gives up first when memory runs out. */
#define REMNANT_PRIORITY TCP_PRIO_MIN

static unsigned adopted_since_count;

void remnant_adopt(struct tcp_pcb *pcb)
{
    tcp_arg(pcb, NULL);
    tcp_recv(pcb, NULL);
    tcp_sent(pcb, NULL);
    tcp_err(pcb, NULL);
    tcp_setprio(pcb, REMNANT_PRIORITY);
    adopted_since_count++;
}

/* A local one lasts only while its peer's socket is open, which a client's limit does count. */
void remnants_trim_closing(void)
{
    unsigned count = 0;

    if (adopted_since_count < CLOSING_COUNT_INTERVAL)
        return;
    adopted_since_count = 0;
    for (struct tcp_pcb *pcb = tcp_active_pcbs, *next; pcb; pcb = next) {
        next = pcb->next;
        if (pcb->prio == REMNANT_PRIORITY && !devices_local(&pcb->remote_ip) &&
            ++count > CLOSING_MAX)
            tcp_abort(pcb);
    }
}

/*
 * TIME_WAIT outlasts a connection's stray segments. A local device has none, so there the state
 * ends at once, and the same pair of ports can be used again straight away.
 */
__attribute__((noinline)) static void trim_time_wait(void)
{
    unsigned count = 0;

    for (struct tcp_pcb *pcb = tcp_tw_pcbs, *next; pcb; pcb = next) {
        next = pcb->next;
        if (devices_local(&pcb->remote_ip) || ++count > TIME_WAIT_MAX)
            tcp_abort(pcb);
    }
}

void remnants_trim_time_wait(void)
{
    if (tcp_tw_pcbs)
        trim_time_wait();
}

/*
 * lwIP would refuse the SYN and ignore the reset that follows, which shuts the peer's port out for
 * two minutes. RFC 1122 (4.2.2.13) lets a SYN end TIME_WAIT. Its sequence number is not looked at,
 * since a peer may choose those at random, as this stack does.
 */
void remnants_yield_to(const void *packet, size_t size)
{
    const struct ip_hdr *ip = packet;

    if (IPH_PROTO(ip) != IP_PROTO_TCP || size < (size_t)IPH_HL_BYTES(ip) + TCP_HLEN)
        return;
    const struct tcp_hdr *tcp = (const void *)((const char *)packet + IPH_HL_BYTES(ip));
    if ((TCPH_FLAGS(tcp) & (TCP_SYN | TCP_ACK | TCP_RST)) != TCP_SYN)
        return;
    for (struct tcp_pcb *pcb = tcp_tw_pcbs; pcb; pcb = pcb->next) {
        if (pcb->remote_port == lwip_ntohs(tcp->src) && pcb->local_port == lwip_ntohs(tcp->dest) &&
            pcb->remote_ip.addr == ip->src.addr && pcb->local_ip.addr == ip->dest.addr) {
            tcp_abort(pcb);
            return;
        }
    }
}

void remnants_trim_half_open(void)
{
    for (struct tcp_pcb *pcb = tcp_active_pcbs, *next; pcb; pcb = next) {
        next = pcb->next;
        if (pcb->state == SYN_RCVD && pcb->listener && tcp_ticks - pcb->tmr >= HANDSHAKE_TICKS &&
            pcb->listener->accepts_pending > pcb->listener->backlog / 2)
            tcp_abandon(pcb, 0);
    }
}
