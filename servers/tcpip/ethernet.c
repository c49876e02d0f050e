#include "ethernet.h"

#include <string.h>

#include <lwip/etharp.h>
#include <lwip/priv/tcp_priv.h>
#include <netif/ethernet.h>

#include "remnant.h"

#define TICKS_PER_ARP_TICK (ARP_TMR_INTERVAL / TCP_TMR_INTERVAL)
#define REQUEST_TICKS (6 * TICKS_PER_ARP_TICK) /* lwIP gives a request up after five of its own */

static struct netif *loopback_netif;
static unsigned ticks_owed;

/*
 * lwIP reads ARP and IP headers before it looks at their length, and would believe a packet that
 * claims to come from this machine, which the stack trusts more than any other.
 */
static bool is_plausible(const struct pbuf *frame, const struct netif *netif)
{
    const struct eth_hdr *header = frame->payload;
    const struct ip_hdr *packet = (const void *)((const char *)header + SIZEOF_ETH_HDR);

    if (frame->len < SIZEOF_ETH_HDR + IP_HLEN)
        return false;
    if (header->type == PP_HTONS(ETHTYPE_ARP))
        return frame->len >= SIZEOF_ETH_HDR + SIZEOF_ETHARP_HDR;
    return header->type == PP_HTONS(ETHTYPE_IP) && !ip4_addr_isloopback(&packet->src) &&
           packet->src.addr != netif->ip_addr.addr;
}

static err_t input(struct pbuf *frame, struct netif *netif)
{
    const struct eth_hdr *header = frame->payload;

    if (!is_plausible(frame, netif) ||
        (header->type == PP_HTONS(ETHTYPE_IP) &&
         !remnants_admit((const char *)header + SIZEOF_ETH_HDR, frame->len - SIZEOF_ETH_HDR))) {
        pbuf_free(frame);
        return ERR_OK;
    }
    return ethernet_input(frame, netif);
}

static err_t output(struct netif *netif, struct pbuf *packet, const ip4_addr_t *next_hop)
{
    const struct ip_hdr *header = packet->payload;

    if (ip4_addr_cmp(next_hop, &netif->ip_addr))
        return loopback_netif->output(loopback_netif, packet, next_hop);
    if (ip4_addr_isloopback(&header->src))
        return ERR_RTE;
    ticks_owed = REQUEST_TICKS;
    /* TCP copes with a lost segment, but a refused retransmission would put its queue out of order.
     */
    bool is_tcp = IPH_PROTO(header) == IP_PROTO_TCP;
    err_t verdict = etharp_output(netif, packet, next_hop);
    return is_tcp ? ERR_OK : verdict;
}

void ethernet_set_up(struct netif *netif, netif_linkoutput_fn send, struct netif *loopback)
{
    loopback_netif = loopback;
    netif->input = input;
    netif->output = output;
    netif->linkoutput = send;
    netif->hwaddr_len = ETH_HWADDR_LEN;
    netif->flags |= NETIF_FLAG_BROADCAST | NETIF_FLAG_ETHARP | NETIF_FLAG_ETHERNET;
}

void ethernet_attach(struct netif *netif, const uint8_t address[ETH_HWADDR_LEN])
{
    memcpy(netif->hwaddr, address, ETH_HWADDR_LEN);
    etharp_gratuitous(netif);
}

bool ethernet_tick(void)
{
    static unsigned ticks;

    if (loopback_netif && ++ticks % TICKS_PER_ARP_TICK == 0)
        etharp_tmr();
    if (ticks_owed)
        ticks_owed--;
    return ticks_owed != 0;
}
