/*
 * A server's interface, declared once. In a header that both sides include:
 *
 *     #define KV_CALLS(CALL)                          \
 *         CALL(kv, put, struct kv_key, struct ipc_none) \
 *         CALL(kv, get, struct kv_key, struct kv_stat)
 *     IPC_INTERFACE(kv, KV_CALLS)
 *
 * Each call has a request, a reply, and may carry a payload of bytes each way. The client gets
 *
 *     long kv_call_get(const ipc_struct_t *, const struct kv_key *, struct kv_stat *,
 *                      struct ipc_payload *);
 *
 * where the payload, and a struct ipc_none, may be NULL. The server writes IPC_SERVER(kv,
 * KV_CALLS), registers the handler kv_dispatch that this defines, and defines for each call
 *
 *     long kv_serve_get(struct ipc_request *, const struct kv_key *, struct kv_stat *);
 *
 * Requests and replies are private copies, and every length is checked on arrival. The reply and
 * the outgoing payload are delivered only with a result of 0 or more. A request of up to 16 bytes
 * travels in registers. New calls go at the end of the list: the order is the protocol.
 */
#pragma once

#include <sys/cdefs.h> /* __unused, which most handlers need */

#include <chcore/ipc.h>

struct ipc_none {
};

#define IPC_STRUCT_BYTES 960
#define IPC_PAYLOAD_BYTES (IPC_MSG_DATA_BYTES - IPC_STRUCT_BYTES)

/* The client's view. Nothing is copied for an `in` or `out` that is ipc_payload_area(). */
struct ipc_payload {
    const void *in;
    size_t in_length;
    void *out;
    size_t out_capacity; /* more than IPC_PAYLOAD_BYTES counts as that */
    size_t out_length;   /* set by the call; never more than out_capacity */
};

/* The server's view. `payload` is shared with the client, and serves both directions. */
struct ipc_request {
    badge_t badge;
    void *payload;
    size_t in_length;
    size_t out_capacity;
    size_t out_length; /* for the server to set */
};

static inline void *ipc_payload_area(const ipc_struct_t *connection)
{
    return ipc_endpoint_msg(connection->endpoint)->data + IPC_STRUCT_BYTES;
}

/* The rest is the machinery. It is always inlined, so that the constant sizes fold away. */
#define IPC_INLINE static inline __attribute__((always_inline))

IPC_INLINE long ipc_typed_call(const ipc_struct_t *connection, uint64_t operation,
                               const void *request, size_t request_size, void *reply,
                               size_t reply_size, struct ipc_payload *payload)
{
    ipc_msg_t *msg = ipc_endpoint_msg(connection->endpoint);
    void *area = msg->data + IPC_STRUCT_BYTES;
    uint64_t words[2] = {0, 0};
    size_t in_length = 0;
    size_t capacity = 0;

    if (payload) {
        in_length = payload->in_length;
        capacity = payload->out_capacity;
        payload->out_length = 0;
        if (capacity > IPC_PAYLOAD_BYTES)
            capacity = IPC_PAYLOAD_BYTES;
        if (in_length > IPC_PAYLOAD_BYTES)
            return -EMSGSIZE;
        if (in_length && payload->in != area)
            __builtin_memcpy(area, payload->in, in_length);
    }
    if (request_size)
        __builtin_memcpy(request_size <= sizeof(words) ? (void *)words : msg->data, request,
                         request_size);

    if (reply_size)
        __asm__ volatile("" : "+r"(msg)); /* saving it over the call beats working it out again */
    long result =
        ipc_call_words(connection, operation, in_length | capacity << 32, words[0], words[1]);
    if (result < 0)
        return result;

    if (capacity) {
        size_t length = msg->length;
        if (length > capacity)
            return -EPROTO;
        area = msg->data + IPC_STRUCT_BYTES;
        if (payload->out != area)
            __builtin_memcpy(payload->out, area, length);
        payload->out_length = length;
    }
    if (reply_size) {
        __builtin_memcpy(reply, msg->data, reply_size);
        __asm__ volatile("" : : "r"(reply) : "memory"); /* checks must see the copy */
    }
    return result;
}

IPC_INLINE bool ipc_typed_open(struct ipc_request *call, ipc_msg_t *msg, uint64_t lengths,
                               badge_t badge)
{
    *call = (struct ipc_request){
        .badge = badge,
        .payload = msg->data + IPC_STRUCT_BYTES,
        .in_length = (uint32_t)lengths,
        .out_capacity = lengths >> 32,
    };
    return __builtin_expect(call->in_length <= IPC_PAYLOAD_BYTES, 1) &&
           __builtin_expect(call->out_capacity <= IPC_PAYLOAD_BYTES, 1);
}

IPC_INLINE void ipc_typed_take(void *request, size_t size, const uint64_t words[2],
                               const ipc_msg_t *msg)
{
    if (size <= 2 * sizeof(*words)) {
        __builtin_memcpy(request, words, size);
        return;
    }
    __builtin_memcpy(request, msg->data, size);
    __asm__ volatile("" : : "r"(request) : "memory"); /* checks must see the copy */
}

IPC_INLINE long ipc_typed_answer(const struct ipc_request *call, ipc_msg_t *msg, long result,
                                 const void *reply, size_t size)
{
    if (result < 0)
        return result;
    __builtin_memcpy(msg->data, reply, size);
    if (call->out_capacity)
        msg->length = call->out_length;
    return result;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types */
#define IPC_OPERATION_(server, name, Request, Reply) server##_op_##name,

#define IPC_CLIENT_(server, name, Request, Reply)                                                \
    _Static_assert(sizeof(Request) <= IPC_STRUCT_BYTES && sizeof(Reply) <= IPC_STRUCT_BYTES,     \
                   "larger data goes in the payload");                                           \
    IPC_INLINE long server##_call_##name(const ipc_struct_t *connection, const Request *request, \
                                         Reply *reply, struct ipc_payload *payload)              \
    {                                                                                            \
        return ipc_typed_call(connection, server##_op_##name, request, sizeof(Request), reply,   \
                              sizeof(Reply), payload);                                           \
    }                                                                                            \
    long server##_serve_##name(struct ipc_request *call, const Request *request, Reply *reply);

/* A function for each call, so that none pays for another's registers or stack. */
#define IPC_HANDLER_(server, name, Request, Reply)                                        \
    static long server##_handle_##name(uint64_t operation, uint64_t lengths, uint64_t w2, \
                                       uint64_t w3, badge_t badge)                        \
    {                                                                                     \
        const uint64_t words[2] = {w2, w3};                                               \
        ipc_msg_t *msg = ipc_get_msg(badge);                                              \
        struct ipc_request call;                                                          \
        Request request;                                                                  \
        Reply reply;                                                                      \
        (void)operation;                                                                  \
        if (!ipc_typed_open(&call, msg, lengths, badge))                                  \
            return -EMSGSIZE;                                                             \
        __builtin_memset(&reply, 0, sizeof(reply));                                       \
        ipc_typed_take(&request, sizeof(request), words, msg);                            \
        long result = server##_serve_##name(&call, &request, &reply);                     \
        return ipc_typed_answer(&call, msg, result, &reply, sizeof(reply));               \
    }

#define IPC_ENTRY_(server, name, Request, Reply) server##_handle_##name,
/* NOLINTEND(bugprone-macro-parentheses) */

#define IPC_INTERFACE(server, CALLS)                   \
    enum {                                             \
        CALLS(IPC_OPERATION_) server##_operation_count \
    };                                                 \
    ipc_handler server##_dispatch;                     \
    CALLS(IPC_CLIENT_)

#define IPC_SERVER(server, CALLS)                                                          \
    CALLS(IPC_HANDLER_)                                                                    \
    long server##_dispatch(uint64_t operation, uint64_t lengths, uint64_t w2, uint64_t w3, \
                           badge_t badge)                                                  \
    {                                                                                      \
        static ipc_handler *const handlers[] = {CALLS(IPC_ENTRY_)};                        \
        if (operation >= sizeof(handlers) / sizeof(*handlers))                             \
            return -ENOSYS;                                                                \
        return handlers[operation](operation, lengths, w2, w3, badge);                     \
    }
