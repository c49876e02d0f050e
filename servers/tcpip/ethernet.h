/* What an Ethernet interface needs beyond a device's frames: ARP, and distrust of the wire. */
#pragma once

#include <stdbool.h>

#include <lwip/netif.h>
#include <lwip/prot/ethernet.h>

/* Frames go to `send`. Packets for the interface's own address go to `loopback` instead. */
void ethernet_set_up(struct netif *netif, netif_linkoutput_fn send, struct netif *loopback);

/* Takes the device's address, and announces it. */
void ethernet_attach(struct netif *netif, const uint8_t address[ETH_HWADDR_LEN]);

/* For each tick of TCP's timer. Gives whether an ARP request may still need ticks. */
bool ethernet_tick(void);
