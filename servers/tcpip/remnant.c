#include "remnant.h"

#include <sys/cdefs.h>

#include <lwip/priv/tcp_priv.h>

#include "device.h"

#define PATIENCE_TICKS (REMNANT_PATIENCE_SECONDS * 1000 / TCP_SLOW_INTERVAL)
#define CLOSING_COUNT_INTERVAL 64 /* counting walks every connection, so it is done seldom */
#define TIME_WAIT_MAX 64
#define HANDSHAKE_TICKS (1500 / TCP_SLOW_INTERVAL) /* when others wait; else lwIP allows 20 s */

bool remnants_are_crowded;

static unsigned adopted_since_count;

/* trim_closing goes by the order of lwIP's list, and forgets those at the back. */
static void move_to_front(struct tcp_pcb *pcb)
{
    struct tcp_pcb **link = &tcp_active_pcbs;

    while (*link && *link != pcb)
        link = &(*link)->next;
    if (!*link || pcb == tcp_active_pcbs)
        return;
    *link = pcb->next;
    pcb->next = tcp_active_pcbs;
    tcp_active_pcbs = pcb;
    tcp_active_pcbs_changed = 1;
}

/* lwIP stops touching `tmr` once a pcb is closed, so here it says when the peer last took bytes. */
static err_t on_progress(void *argument __unused, struct tcp_pcb *pcb, u16_t length __unused)
{
    pcb->tmr = tcp_ticks;
    move_to_front(pcb);
    return ERR_OK;
}

void remnant_adopt(struct tcp_pcb *pcb)
{
    pcb->callback_arg = NULL;
    pcb->recv = NULL;
    pcb->sent = on_progress;
    pcb->errf = NULL;
    pcb->tmr = tcp_ticks;
    move_to_front(pcb);
    adopted_since_count++;
}

/* A local one lasts only while its peer's socket is open, which a client's limit does count. */
static void trim_closing(void)
{
    unsigned owing = 0;
    unsigned finished = 0;

    adopted_since_count = 0;
    for (struct tcp_pcb *pcb = tcp_active_pcbs, *next; pcb; pcb = next) {
        next = pcb->next;
        if (pcb->sent != on_progress || devices_local(&pcb->remote_ip))
            continue;
        if (pcb->state == FIN_WAIT_2) {
            if (++finished > REMNANTS_MAX)
                tcp_abandon(pcb, 0); /* a reset could make the peer drop what it has not read */
        } else if (owing >= REMNANTS_MAX && tcp_ticks - pcb->tmr >= PATIENCE_TICKS) {
            tcp_abort(pcb);
        } else {
            owing++;
        }
    }
    remnants_are_crowded = owing > REMNANTS_MAX;
}

void remnants_trim_closing(void)
{
    if (adopted_since_count >= CLOSING_COUNT_INTERVAL)
        trim_closing();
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
bool remnants_admit(const void *packet, size_t size)
{
    const struct ip_hdr *ip = packet;

    if (IPH_PROTO(ip) != IP_PROTO_TCP || size < (size_t)IPH_HL_BYTES(ip) + TCP_HLEN)
        return true;
    const struct tcp_hdr *tcp = (const void *)((const char *)packet + IPH_HL_BYTES(ip));
    if ((TCPH_FLAGS(tcp) & (TCP_SYN | TCP_ACK | TCP_RST)) != TCP_SYN)
        return true;
    if (remnants_are_crowded)
        return false;
    for (struct tcp_pcb *pcb = tcp_tw_pcbs; pcb; pcb = pcb->next) {
        if (pcb->remote_port == lwip_ntohs(tcp->src) && pcb->local_port == lwip_ntohs(tcp->dest) &&
            pcb->remote_ip.addr == ip->src.addr && pcb->local_ip.addr == ip->dest.addr) {
            tcp_abort(pcb);
            break;
        }
    }
    return true;
}

/* Handshakes that are never finished must not hold a listener's backlog. */
static void trim_half_open(void)
{
    for (struct tcp_pcb *pcb = tcp_active_pcbs, *next; pcb; pcb = next) {
        next = pcb->next;
        if (pcb->state == SYN_RCVD && pcb->listener && tcp_ticks - pcb->tmr >= HANDSHAKE_TICKS &&
            pcb->listener->accepts_pending > pcb->listener->backlog / 2)
            tcp_abandon(pcb, 0);
    }
}

void remnants_tick(void)
{
    trim_half_open();
    if (remnants_are_crowded)
        trim_closing();
}
