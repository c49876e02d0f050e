/* Closing the sockets of a process that has ended, which happens a moment after its end. */
#pragma once

#include "table.h"

/* For ipc_serve_closed. */
void departure_serve(badge_t badge);

/* Returns once no process that has already ended holds a socket. It lets go of the lock. */
void departures_await(void);
