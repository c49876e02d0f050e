#include "timer.h"

#include <chcore/clock.h>

#include <lwip/priv/tcp_priv.h>

#include "device.h"
#include "endpoint.h"
#include "ethernet.h"
#include "remnant.h"

#define TICK_NS (TCP_TMR_INTERVAL * NS_PER_MS)

static bool ticking;
static struct event armed;

void timer_arm(void)
{
    if (!ticking) {
        ticking = true;
        event_signal(&armed);
    }
}

static bool has_timer(const struct tcp_pcb *pcb)
{
    /* In these states a connection may rest for as long as its owner likes. */
    bool lasting = pcb->state == ESTABLISHED || pcb->state == CLOSE_WAIT ||
                   (pcb->state == FIN_WAIT_2 && !(pcb->flags & TF_RXCLOSED));

    return !lasting || pcb->unsent || pcb->unacked || pcb->ooseq ||
           pcb->flags & (TF_ACK_DELAY | TF_ACK_NOW | TF_CLOSEPEND) ||
           ip_get_option(pcb, SOF_KEEPALIVE);
}

static bool anything_due(void)
{
    for (const struct tcp_pcb *pcb = tcp_active_pcbs; pcb; pcb = pcb->next) {
        if (has_timer(pcb))
            return true;
    }
    return tcp_tw_pcbs || remnants_are_crowded || devices_have_backlog();
}

void timer_run(void)
{
    lock_acquire(&stack_lock);
    for (;;) {
        while (!ticking)
            event_wait(&armed, &stack_lock, DEADLINE_NEVER);
        lock_release(&stack_lock);
        usys_sleep(deadline_after(TICK_NS));
        lock_acquire(&stack_lock);

        tcp_tmr();
        bool is_resolving = ethernet_tick();
        remnants_tick();
        devices_settle();
        remnants_trim_time_wait();
        events_announce();
        ticking = is_resolving || anything_due();
    }
}
