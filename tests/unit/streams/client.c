#include "client.h"

#include "cases.h"
#include "memory.h"
#include "system.h"

#define LISTENER_PORT 0x5000
#define PATTERN_BYTES 99991 /* a prime, so that no buffer's size divides it */

static const ipc_struct_t server = {.endpoint = TO_SOCKET};
static unsigned char pattern[PATTERN_BYTES + CALL_BYTES];
static uint32_t listener;
static size_t blocks_at_rest;

static long open_stream(void)
{
    return socket_call_open(&server, &(struct net_request){.argument = NET_STREAM}, NULL, NULL);
}

long connect_ends(uint32_t host, struct end *client, struct end *accepted)
{
    struct net_address address = {host, LISTENER_PORT, 1}, own, peer = {0};

    *client = (struct end){
        .handle = (uint32_t)open_stream(),
        .own_start = random_below(PATTERN_BYTES),
        .peer_start = random_below(PATTERN_BYTES),
    };
    *accepted = (struct end){.own_start = client->peer_start, .peer_start = client->own_start};
    struct net_request request = {client->handle, 0, address};
    long result = socket_call_connect(&server, &request, NULL, NULL);
    if (result == 0)
        result = socket_call_name(&server, &request, &own, NULL);
    if (result == 0)
        result =
            socket_call_accept(&server, &(struct net_request){.handle = listener}, &peer, NULL);
    if (result < 0) {
        close_end(client);
        return result;
    }
    CHECK_EQ(peer.port, own.port);
    accepted->handle = (uint32_t)result;
    return 0;
}

long send_pattern(struct end *end, size_t size, uint32_t flags)
{
    struct net_request request = {.handle = end->handle, .argument = flags};
    struct ipc_payload payload = {.in = pattern + (end->own_start + end->sent) % PATTERN_BYTES,
                                  .in_length = size};

    long result = socket_call_send(&server, &request, NULL, &payload);
    if (result > 0)
        end->sent += (size_t)result;
    return result;
}

long receive_pattern(struct end *end, size_t size, uint32_t flags)
{
    struct net_request request = {.handle = end->handle, .argument = flags};
    struct ipc_payload payload = {.out = ipc_payload_area(&server), .out_capacity = size};
    struct socket_received details;

    long result = socket_call_receive(&server, &request, &details, &payload);
    if (result <= 0)
        return result;
    const void *expected = pattern + (end->peer_start + end->received) % PATTERN_BYTES;
    if (payload.out_length != (size_t)result || memcmp(payload.out, expected, result) != 0)
        FAIL("wrong bytes among the %ld after %zu", result, end->received);
    if (!(flags & SOCKET_PEEK))
        end->received += (size_t)result;
    return result;
}

void fill_up(struct end *end)
{
    do
        pause_for(SECONDS(5));
    while (send_pattern(end, CALL_BYTES, SOCKET_DONT_WAIT) > 0);
}

long drain(struct end *end)
{
    long result;

    set_option(end, NET_RECEIVE_TIMEOUT, MINUTES(30));
    do
        result = receive_pattern(end, CALL_BYTES, 0);
    while (result > 0);
    return result;
}

long await_events(const struct end *end, uint16_t events)
{
    struct socket_poll_entry entry = {.handle = end->handle, .events = events};
    struct ipc_payload payload = {&entry, sizeof(entry), &entry, sizeof(entry), 0};

    long result = socket_call_poll(&server, &(struct socket_poll){DEADLINE_NEVER}, NULL, &payload);
    return result < 0 ? result : entry.revents;
}

long set_option(const struct end *end, enum net_option option, int64_t value)
{
    struct net_setting setting = {end->handle, option, value};

    return socket_call_set_option(&server, &setting, NULL, NULL);
}

long get_option(const struct end *end, enum net_option option)
{
    struct net_setting setting = {end->handle, option, 0};
    struct socket_value reply;

    long result = socket_call_get_option(&server, &setting, &reply, NULL);
    return result < 0 ? result : reply.value;
}

long shut_writing(const struct end *end)
{
    struct net_request request = {.handle = end->handle, .argument = NET_SHUT_WRITE};

    return socket_call_shutdown(&server, &request, NULL, NULL);
}

long close_end(const struct end *end)
{
    return socket_call_close(&server, &(struct net_request){.handle = end->handle}, NULL, NULL);
}

long reset_end(const struct end *end)
{
    set_option(end, NET_LINGER, 0);
    return close_end(end);
}

void check_that_all_comes_to_rest(void)
{
    wire_faults = (struct wire_faults){0};
    allocation_failure_odds = 0;
    for (int minutes = 0; minutes < 240 && !threads_are_at_rest(); minutes++)
        pause_for(MINUTES(1));
    CHECK(threads_are_at_rest());
    CHECK_EQ(blocks_in_use, blocks_at_rest);
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof(pattern); i++)
        pattern[i] =
            i < PATTERN_BYTES ? (unsigned char)random_below(256) : pattern[i - PATTERN_BYTES];
    system_start();

    listener = (uint32_t)open_stream();
    struct net_request request = {listener, 4, {.port = LISTENER_PORT, .present = 1}};
    if (socket_call_bind(&server, &request, NULL, NULL) < 0 ||
        socket_call_listen(&server, &request, NULL, NULL) < 0)
        return 1;
    blocks_at_rest = blocks_in_use;
    return run_tests(argc, argv);
}
