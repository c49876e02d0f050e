/* The socket server's interface, without libc in between. */
#pragma once

#include <chcore/proto/socket.h>
#include <chcore/service.h>

#include "helpers.h"

static inline ipc_struct_t raw_connect(void)
{
    ipc_struct_t server = {0};

    CHECK_EQ(service_connect(&server, SOCKET_SERVICE, 0), 0);
    return server;
}

static inline long raw_open(const ipc_struct_t *server, enum net_type type)
{
    return socket_call_open(server, &(struct net_request){.argument = type}, NULL, NULL);
}

static inline long raw_close(const ipc_struct_t *server, long handle)
{
    return socket_call_close(server, &(struct net_request){.handle = handle}, NULL, NULL);
}
