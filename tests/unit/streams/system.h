/* Starts the servers, and carries the calls between them and their one client. */
#pragma once

#include "threads.h"

enum endpoint_number {
    TO_SOCKET,
    TO_TCPIP,
    TO_LOOPBACK,
    TO_ETHERNET,
};

void system_start(void);
