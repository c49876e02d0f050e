/*
 * Connections that have no socket, any longer or yet. lwIP searches them linearly, and they hold
 * ports and places in backlogs, so they have limits of their own: the least recently used go first.
 */
#pragma once

#include <lwip/tcp.h>

/* Takes the callbacks off `pcb`, which the caller is about to close and then forget. */
void remnant_adopt(struct tcp_pcb *pcb);

/* The rest free connections, so never call them from inside lwIP. */
void remnants_trim_closing(void);
void remnants_trim_time_wait(void);

/*
 * For an IP packet of at least IP_HLEN bytes, before lwIP sees it: if it opens a connection between
 * two ports that are in TIME_WAIT, that ends.
 */
void remnants_yield_to(const void *packet, size_t size);

/* From the timer: keeps handshakes that are never finished from holding a listener's backlog. */
void remnants_trim_half_open(void);
