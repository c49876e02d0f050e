/*
 * The options of Unix-domain sockets. As on Linux, those that only the network heeds can be set
 * and read back, so that a program can treat all its sockets alike.
 */
#include "local.h"

#define SWITCHES (1U << NET_REUSE_ADDRESS | 1U << NET_KEEP_ALIVE | 1U << NET_BROADCAST)

static bool is_switch(uint32_t option)
{
    return option < NET_OPTION_COUNT && SWITCHES >> option & 1;
}

static long get(struct local *socket, uint32_t option, int64_t *value)
{
    switch (option) {
    case NET_SEND_BUFFER:
    case NET_RECEIVE_BUFFER:
        *value = LOCAL_BUFFER_BYTES;
        return 0;
    case NET_PENDING_ERROR:
        *value = -local_take_error(socket);
        return 0;
    case NET_SEND_TIMEOUT:
        *value = (int64_t)socket->options.send_timeout;
        return 0;
    case NET_RECEIVE_TIMEOUT:
        *value = (int64_t)socket->options.receive_timeout;
        return 0;
    case NET_LINGER:
        *value = socket->options.linger;
        return 0;
    case NET_IS_LISTENING:
        *value = socket->state == LOCAL_LISTENING;
        return 0;
    case NET_PEER_PROCESS:
        *value = socket->peer_pid;
        return 0;
    default:
        if (!is_switch(option))
            return -EOPNOTSUPP;
        *value = socket->options.switches >> option & 1;
        return 0;
    }
}

static long set(struct local_options *options, uint32_t option, int64_t value)
{
    switch (option) {
    case NET_SEND_BUFFER:
    case NET_RECEIVE_BUFFER:
        return 0;
    case NET_SEND_TIMEOUT:
    case NET_RECEIVE_TIMEOUT:
        if (value < 0)
            return -EINVAL;
        *(option == NET_SEND_TIMEOUT ? &options->send_timeout : &options->receive_timeout) = value;
        return 0;
    case NET_LINGER:
        options->linger = value;
        return 0;
    default:
        if (!is_switch(option))
            return -EOPNOTSUPP;
        options->switches = (options->switches & ~(1U << option)) | (value ? 1U << option : 0);
        return 0;
    }
}

long pipe_serve_get_option(struct ipc_request *call, const struct net_setting *request,
                           struct net_setting *reply)
{
    struct local *socket;

    table_enter();
    long error = local_use(call->badge, request->handle, &socket, NULL);
    return table_leave(error ? error : get(socket, request->option, &reply->value));
}

long pipe_serve_set_option(struct ipc_request *call, const struct net_setting *request,
                           struct ipc_none *reply __unused)
{
    struct local *socket;

    table_enter();
    long error = local_use(call->badge, request->handle, &socket, NULL);
    return table_leave(error ? error : set(&socket->options, request->option, request->value));
}
