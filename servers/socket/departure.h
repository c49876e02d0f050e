/* Closing the sockets of a process that has ended, which happens a moment after its end. */
#pragma once

#include <chcore/slot.h>

#include "table.h"

extern uint64_t departures_served;

/* For ipc_serve_closed. */
void departure_serve(badge_t badge);

static inline bool departures_are_pending(void)
{
    return process_page()->clients_gone != departures_served;
}

/* Returns once no process that has already ended holds a socket. It lets go of the lock. */
void departures_await(void);
