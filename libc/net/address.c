#include "net/address.h"

#include <errno.h>
#include <string.h>

int socket_address_import(const struct sockaddr *address, socklen_t length,
                          struct net_address *result)
{
    struct sockaddr_in internet;

    if (length < sizeof(internet))
        return -EINVAL;
    if (!address)
        return -EFAULT;
    memcpy(&internet, address, sizeof(internet));
    if (internet.sin_family != AF_INET)
        return -EAFNOSUPPORT;
    *result = (struct net_address){internet.sin_addr.s_addr, internet.sin_port, .present = 1};
    return 0;
}

void socket_address_export(struct net_address address, struct sockaddr *result, socklen_t *length)
{
    struct sockaddr_in internet = {
        .sin_family = AF_INET, .sin_port = address.port, .sin_addr = {address.host}};

    memcpy(result, &internet, *length < sizeof(internet) ? *length : sizeof(internet));
    *length = sizeof(internet);
}
