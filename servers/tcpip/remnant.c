#include "remnant.h"

#include <lwip/priv/tcp_priv.h>

#include "device.h"

#define CLOSING_MAX 512
#define CLOSING_COUNT_INTERVAL 64 /* counting walks every connection, so it is done seldom */
#define TIME_WAIT_MAX 64
#define HANDSHAKE_TICKS \
    (1500 / TCP_SLOW_INTERVAL) /* when others wait; otherwise lwIP allows 20 s */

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

void remnants_trim_half_open(void)
{
    for (struct tcp_pcb *pcb = tcp_active_pcbs, *next; pcb; pcb = next) {
        next = pcb->next;
        if (pcb->state == SYN_RCVD && pcb->listener && tcp_ticks - pcb->tmr >= HANDSHAKE_TICKS &&
            pcb->listener->accepts_pending > pcb->listener->backlog / 2)
            tcp_abandon(pcb, 0);
    }
}
