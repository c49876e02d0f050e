/*
 * Connections that have no socket, any longer or yet. lwIP searches them linearly, and they hold
 * ports, memory and places in backlogs, so they have limits of their own: the least recently used
 * go first. One that still owes bytes to its peer holds new connections back instead, for as long
 * as the peer goes on taking them.
 */
#pragma once

#include <stdbool.h>

#include <lwip/tcp.h>

#define REMNANTS_MAX 512             /* that owe something, and as many that do not */
#define REMNANT_PATIENCE_SECONDS 120 /* with a peer that takes nothing, beyond that number */

/* While this is set, no connection may be opened on a device that is not local. */
extern bool remnants_are_crowded;

/* Takes the callbacks off `pcb`, which the caller is about to close and then forget. */
void remnant_adopt(struct tcp_pcb *pcb);

/* The rest free connections, so never call them from inside lwIP. */
void remnants_trim_closing(void);
void remnants_trim_time_wait(void);

/*
 * For an IP packet of at least IP_HLEN bytes, before lwIP sees it: if it opens a connection between
 * two ports that are in TIME_WAIT, that ends. False if the packet is to be dropped.
 */
bool remnants_admit(const void *packet, size_t size);

/* For each tick of TCP's timer. */
void remnants_tick(void);
