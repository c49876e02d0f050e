/*
 * The TCP/IP server: lwIP behind <chcore/proto/tcpip.h>. A call takes the one lock, does its
 * operation, lets the frames that follow run their course, and answers with what has changed.
 */
#include <pthread.h>
#include <stdio.h>

#include <chcore/service.h>

#include <lwip/init.h>

#include "datagram.h"
#include "device.h"
#include "remnant.h"
#include "stream.h"
#include "timer.h"

IPC_SERVER(tcpip, TCPIP_CALLS)

static badge_t client; /* the owner of every handle; no badge is 0 */

static const struct protocol *const protocols[NET_TYPE_COUNT] = {
    [NET_STREAM] = &stream_protocol,
    [NET_DATAGRAM] = &datagram_protocol,
};

/* Takes the lock, if the caller is the client. */
IPC_INLINE bool enter(const struct ipc_request *call)
{
    lock_acquire(&stack_lock);
    if (call->badge == client)
        return true;
    lock_release(&stack_lock);
    return false;
}

IPC_INLINE void run_to_rest(void)
{
    if (devices_are_stirred) {
        devices_settle();
        remnants_trim_time_wait();
    }
    timer_arm();
}

IPC_INLINE long answer(struct tcpip_reply *reply, int result)
{
    reply->result = result;
    events_collect(reply);
    lock_release(&stack_lock);
    return 0;
}

IPC_INLINE long leave(struct tcpip_reply *reply, int result)
{
    run_to_rest();
    return answer(reply, result);
}

/* Defines the handler of a call on an open handle. The body that follows has `endpoint` too. */
#define ON_ENDPOINT(name, Request)                                                            \
    static inline int do_##name(struct endpoint *endpoint, struct ipc_request *call,          \
                                const struct Request *request, struct tcpip_reply *reply);    \
    long tcpip_serve_##name(struct ipc_request *call, const struct Request *request,          \
                            struct tcpip_reply *reply)                                        \
    {                                                                                         \
        if (!enter(call))                                                                     \
            return -EPERM;                                                                    \
        struct endpoint *endpoint = endpoint_find(request->handle);                           \
        if (!endpoint)                                                                        \
            return leave(reply, -EBADF);                                                      \
        int result = do_##name(endpoint, call, request, reply);                               \
        endpoint_changed(endpoint);                                                           \
        return leave(reply, result);                                                          \
    }                                                                                         \
    static inline int do_##name(struct endpoint *endpoint, struct ipc_request *call __unused, \
                                const struct Request *request, struct tcpip_reply *reply __unused)

/* As a destination, 0.0.0.0 means this machine. */
static struct net_address destination(struct net_address address)
{
    if (address.host == IPADDR_ANY)
        address.host = PP_HTONL(IPADDR_LOOPBACK);
    return address;
}

ON_ENDPOINT(bind, net_request)
{
    ip_addr_t host = {request->address.host};

    if (!request->address.present)
        return -EINVAL;
    if (host.addr != IPADDR_ANY && !devices_own(&host))
        return -EADDRNOTAVAIL;
    return endpoint->protocol->bind(endpoint, request->address);
}

ON_ENDPOINT(listen, net_request)
{
    if (endpoint->protocol != &stream_protocol)
        return -EOPNOTSUPP;
    return stream_listen(endpoint, request->argument);
}

ON_ENDPOINT(accept, net_request)
{
    if (endpoint->protocol != &stream_protocol)
        return -EOPNOTSUPP;
    return stream_accept(endpoint, request->argument, &reply->address);
}

ON_ENDPOINT(connect, net_request)
{
    return endpoint->protocol->connect(endpoint, destination(request->address));
}

static inline struct stream *find_stream(uint32_t handle)
{
    struct endpoint *endpoint = endpoint_find(handle);

    return endpoint && endpoint->protocol == &stream_protocol ? as_stream(endpoint) : NULL;
}

__attribute__((noinline)) static void receive_queued(struct stream *stream,
                                                     struct ipc_request *call)
{
    stream_receive(stream, call, false);
    run_to_rest();
}

/* Over loopback, what was just sent has arrived by the time that all is at rest. */
IPC_INLINE void run_to_rest_and_receive(struct ipc_request *call, uint32_t handle)
{
    struct stream *stream = call->out_capacity ? find_stream(handle) : NULL;

    devices_loop_back(stream, call);
    run_to_rest();
    if (stream && !call->out_length && stream->received.size)
        receive_queued(stream, call);
}

/* For the two calls below, when the handle is not a stream's. */
__attribute__((noinline)) static long transfer_datagram(struct ipc_request *call,
                                                        struct net_request request,
                                                        struct tcpip_reply *reply, bool is_send)
{
    struct endpoint *endpoint = endpoint_find(request.handle);

    if (!endpoint)
        return leave(reply, -EBADF);
    int result = is_send ? datagram_send(endpoint, call->payload, call->in_length,
                                         destination(request.address))
                         : datagram_receive(endpoint, call, request.argument != 0, &reply->address);
    endpoint_changed(endpoint);
    return leave(reply, result);
}

long tcpip_serve_send(struct ipc_request *call, const struct net_request *request,
                      struct tcpip_reply *reply)
{
    if (!enter(call))
        return -EPERM;
    struct stream *stream = find_stream(request->handle);
    if (!stream)
        return transfer_datagram(call, *request, reply, true);
    int result = stream_send(stream, call->payload, call->in_length);
    run_to_rest_and_receive(call, request->argument);
    return answer(reply, result);
}

long tcpip_serve_receive(struct ipc_request *call, const struct net_request *request,
                         struct tcpip_reply *reply)
{
    if (!enter(call))
        return -EPERM;
    struct stream *stream = find_stream(request->handle);
    if (!stream)
        return transfer_datagram(call, *request, reply, false);
    return leave(reply, stream_receive(stream, call, request->argument != 0));
}

ON_ENDPOINT(shutdown, net_request)
{
    if (!request->argument || request->argument > (NET_SHUT_READ | NET_SHUT_WRITE))
        return -EINVAL;
    return endpoint->protocol->shutdown(endpoint, request->argument);
}

ON_ENDPOINT(name, net_request)
{
    return endpoint->protocol->name(endpoint, request->argument != 0, &reply->address);
}

ON_ENDPOINT(get_option, net_setting)
{
    return endpoint_get_option(endpoint, request->option);
}

ON_ENDPOINT(set_option, net_setting)
{
    return endpoint_set_option(endpoint, request->option, request->value);
}

long tcpip_serve_open(struct ipc_request *call, const struct net_request *request,
                      struct tcpip_reply *reply)
{
    if (!enter(call))
        return -EPERM;
    if (request->argument >= NET_TYPE_COUNT || !endpoint_handle_is_free(request->handle))
        return leave(reply, -EINVAL);
    struct endpoint *endpoint = protocols[request->argument]->open();
    if (!endpoint)
        return leave(reply, -ENOBUFS);
    endpoint_install(endpoint, request->handle);
    return leave(reply, 0);
}

long tcpip_serve_close(struct ipc_request *call, const struct net_request *request,
                       struct tcpip_reply *reply)
{
    if (!enter(call))
        return -EPERM;
    struct endpoint *endpoint = endpoint_find(request->handle);
    if (!endpoint)
        return leave(reply, -EBADF);
    endpoint_close(endpoint, request->argument != 0);
    return leave(reply, 0);
}

long tcpip_serve_events(struct ipc_request *call, const struct ipc_none *request __unused,
                        struct tcpip_reply *reply)
{
    if (!enter(call))
        return -EPERM;
    events_collect(reply);
    lock_release(&stack_lock);
    return 0;
}

long tcpip_serve_wait(struct ipc_request *call, const struct ipc_none *request __unused,
                      struct ipc_none *reply __unused)
{
    if (!enter(call))
        return -EPERM;
    int result = events_wait();
    lock_release(&stack_lock);
    return result;
}

static void change_client(badge_t badge)
{
    client = badge;
    endpoints_reset();
    run_to_rest();
}

long tcpip_serve_attach(struct ipc_request *call, const struct ipc_none *request __unused,
                        struct ipc_none *reply __unused)
{
    lock_acquire(&stack_lock);
    change_client(call->badge);
    lock_release(&stack_lock);
    return 0;
}

static void on_client_gone(badge_t badge)
{
    lock_acquire(&stack_lock);
    if (badge == client)
        change_client(0);
    lock_release(&stack_lock);
}

static void *timer_thread(void *unused __unused)
{
    timer_run();
}

/* Frames from a wire come when they like, so a thread waits for them inside the driver. */
static _Noreturn void *receiver_thread(void *unused __unused)
{
    lock_acquire(&stack_lock);
    for (;;) {
        devices_await_frames();
        run_to_rest();
        events_announce();
    }
}

int main(void)
{
    pthread_t timer, receiver;

    lwip_init();
    devices_init();
    if (pthread_create(&timer, NULL, timer_thread, NULL) != 0 ||
        pthread_create(&receiver, NULL, receiver_thread, NULL) != 0) {
        fprintf(stderr, "tcpip: cannot start: out of memory or threads\n");
        return 1;
    }
    /* The one client commands every connection already, so no register here is a secret from it. */
    long error = service_register(TCPIP_SERVICE, tcpip_dispatch,
                                  IPC_REPORT_CLOSED | IPC_KEEP_REGISTERS, "socket");
    if (error < 0) {
        fprintf(stderr, "tcpip: cannot register: %s\n", service_strerror(error));
        return 1;
    }
    ipc_serve_closed(on_client_gone);
}
