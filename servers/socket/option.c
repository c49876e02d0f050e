/* Socket options. Those about waiting are kept here; the rest are the stack's. */
#include "handler.h"

ON_SOCKET(get_option, net_setting, socket_value)
{
    struct net_setting query = {.handle = socket_index(socket), .option = request->option};
    struct tcpip_reply answer;

    switch (request->option) {
    case NET_SEND_TIMEOUT:
        reply->value = (int64_t)socket->timeouts.send;
        return 0;
    case NET_RECEIVE_TIMEOUT:
        reply->value = (int64_t)socket->timeouts.receive;
        return 0;
    case NET_LINGER:
        reply->value = socket->linger;
        return 0;
    case NET_IS_LISTENING:
        reply->value = (socket->ready & NET_LISTENING) != 0;
        return 0;
    default:
        reply->value = STACK_CALL(get_option, &query, &answer, NULL);
        return reply->value < 0 ? reply->value : 0;
    }
}

static long set_timeout(uint64_t *timeout, int64_t ns)
{
    if (ns < 0)
        return -EINVAL;
    *timeout = (uint64_t)ns;
    return 0;
}

ON_SOCKET(set_option, net_setting, ipc_none)
{
    struct net_setting order = {socket_index(socket), request->option, request->value};
    struct tcpip_reply answer;

    switch (request->option) {
    case NET_SEND_TIMEOUT:
        return set_timeout(&socket->timeouts.send, request->value);
    case NET_RECEIVE_TIMEOUT:
        return set_timeout(&socket->timeouts.receive, request->value);
    case NET_LINGER:
        if (request->value < NET_LINGER_OFF || request->value > INT32_MAX)
            return -EINVAL;
        socket->linger = (int32_t)request->value;
        return 0;
    default:
        return STACK_CALL(set_option, &order, &answer, NULL);
    }
}
