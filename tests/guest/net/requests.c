/* Requests that libc would never make. */
#include "raw.h"

TEST(malformed_requests_are_refused)
{
    ipc_struct_t server = raw_connect();
    uint32_t handle = raw_open(&server, NET_STREAM);
    struct socket_value value;

    CHECK_EQ(ipc_call_words(&server, socket_operation_count, 0, 0, 0), -ENOSYS);
    CHECK_EQ(ipc_call_words(&server, socket_op_send, IPC_PAYLOAD_BYTES + 1, handle, 0), -EMSGSIZE);
    CHECK_EQ(ipc_call_words(&server, socket_op_receive, ~0ULL << 32, handle, 0), -EMSGSIZE);
    CHECK_EQ(raw_open(&server, NET_TYPE_COUNT), -EINVAL);
    CHECK_EQ(raw_close(&server, UINT32_MAX), -EBADF);
    CHECK_EQ(socket_call_bind(&server, &(struct net_request){.handle = handle}, NULL, NULL),
             -EINVAL);
    CHECK_EQ(socket_call_shutdown(&server, &(struct net_request){handle, 4, {0}}, NULL, NULL),
             -EINVAL);
    CHECK_EQ(socket_call_get_option(&server, &(struct net_setting){handle, 99, 0}, &value, NULL),
             -ENOPROTOOPT);
    CHECK_EQ(
        socket_call_set_option(&server, &(struct net_setting){handle, NET_LINGER, -2}, NULL, NULL),
        -EINVAL);
    ipc_close_connection(&server);
}

static long poll_with_lengths(const ipc_struct_t *server, uint64_t in, uint64_t out)
{
    return ipc_call_words(server, socket_op_poll, in | out << 32, DEADLINE_NOW, 0);
}

TEST(malformed_polls_are_refused)
{
    const size_t entry = sizeof(struct socket_poll_entry);
    const size_t too_many = (SOCKET_POLL_MAX + 1) * entry;
    ipc_struct_t server = raw_connect();

    CHECK_EQ(poll_with_lengths(&server, entry + 1, entry + 1), -EINVAL);
    CHECK_EQ(poll_with_lengths(&server, too_many, too_many), -EINVAL);
    CHECK_EQ(poll_with_lengths(&server, entry, 0), -EINVAL);
    ipc_close_connection(&server);
}

static uint32_t random_below(uint32_t limit)
{
    static uint64_t state = 1;

    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)(state >> 33) % limit;
}

/* Mostly plausible, so that the sockets get into every state; never one that would wait. */
static void random_call(const ipc_struct_t *server, uint32_t handle)
{
    enum {
        FIRST_PORT = 4500,
        PORTS = 3
    };
    uint32_t operation = socket_op_bind + random_below(socket_op_set_option - socket_op_bind + 1);
    uint64_t argument = random_below(8) ? random_below(12) : random_below(UINT32_MAX);
    uint64_t size = random_below(4) ? random_below(2000) : random_below(IPC_PAYLOAD_BYTES);
    uint64_t address = htonl(random_below(2) ? INADDR_LOOPBACK : INADDR_ANY) |
                       (uint64_t)htons(FIRST_PORT + random_below(PORTS)) << 32 |
                       (uint64_t)(random_below(8) != 0) << 48;

    if (operation >= socket_op_accept && operation <= socket_op_receive)
        argument |= SOCKET_DONT_WAIT;
    if (operation == socket_op_set_option)
        address = argument == NET_LINGER ? -(int64_t)random_below(2) : random_below(2);
    long result =
        ipc_call_words(server, operation, size | size << 32, handle | argument << 32, address);
    if (result == -EOWNERDEAD || result == -ENETDOWN || result == -EPROTO)
        FAIL("operation %u gave %ld", (unsigned)operation, result);
}

TEST(random_requests_stop_no_server)
{
    enum {
        SOCKETS = 8,
        CALLS = 6000
    };
    ipc_struct_t server = raw_connect();
    struct pair bystander = open_pair();
    long handles[SOCKETS];

    for (int i = 0; i < SOCKETS; i++)
        handles[i] = raw_open(&server, NET_STREAM);
    for (int i = 0; i < CALLS; i++) {
        long *handle = &handles[random_below(SOCKETS)];
        if (random_below(16)) {
            random_call(&server, *handle);
            continue;
        }
        CHECK_EQ(raw_close(&server, *handle), 0);
        *handle = raw_open(&server, random_below(4) ? NET_STREAM : NET_DATAGRAM);
        REQUIRE(*handle >= 0);
    }
    ipc_close_connection(&server);
    CHECK_EQ(send(bystander.client, "x", 1, 0), 1);
    CHECK_EQ(job_receive_byte(&(struct job){.fd = bystander.server}), 'x');
    close_pair(bystander);
}
