/* Between struct sockaddr and the servers' struct net_address. */
#pragma once

#include <netinet/in.h>

#include <chcore/proto/net.h>

int socket_address_import(const struct sockaddr *address, socklen_t length,
                          struct net_address *result);

/* Cuts the address to `*length` bytes, and sets that to its whole size. */
void socket_address_export(struct net_address address, struct sockaddr *result, socklen_t *length);
