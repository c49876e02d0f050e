/* A domain's return to a client in ring 3, which the kernel carries. */
#include <gate.h>

#include "puppet.h"

#define ALL_INT3 ((long)0xccccccccccccccccul)
#define STUB_BYTES 11

struct pair {
    struct puppet client, server;
    uintptr_t tail; /* of the server's entry */
};

static struct pair connect_pair(enum placement client, enum placement server)
{
    struct pair pair = {puppet_start(client), puppet_start(server), 0};

    tell(&pair.client, DO_CONNECT, pair.server.pid, 0, 0);
    struct connection_info info = connection_between(pair.client.pid, &pair.server);
    pair.tail = info.server_entry + server_tail(&info);
    return pair;
}

static void stop_pair(struct pair *pair)
{
    CHECK_EQ(tell(&pair->client, DO_FORWARD, DO_MIX, 1, 2), mix(1, 2, 0));
    CHECK_EQ(usys_system_audit(), 0);
    puppet_stop(&pair->client);
    puppet_stop(&pair->server);
}

/* In ring 3 a process can read its code, so no token may be left there. */
TEST(nothing_of_a_gate_is_left_when_an_end_moves_out)
{
    struct pair pair = connect_pair(PLACEMENT_KERNEL, PLACEMENT_KERNEL);

    place(pair.server.pid, PLACEMENT_USER);
    for (size_t at = STUB_BYTES; at < 128; at += sizeof(long))
        CHECK_EQ(tell(&pair.server, DO_READ, pair.tail + at, 0, 0), ALL_INT3);
    stop_pair(&pair);
}

TEST(a_server_cannot_reply_to_a_client_that_is_not_waiting)
{
    struct pair pair = connect_pair(PLACEMENT_USER, PLACEMENT_KERNEL);

    /* This thread has been in the client, which so has a record with an old stack pointer. */
    CHECK_EQ(tell(&pair.client, DO_FORWARD, DO_COUNT, 0, 0), 1);
    CHECK_EQ(tell(&pair.server, DO_CALL, pair.tail, 77, 0), 77); /* to its real caller */
    CHECK_EQ(tell(&pair.client, DO_STAT, STAT_ANSWERS, 0, 0), 1);
    CHECK(puppet_is_well(&pair.client) && puppet_is_well(&pair.server));
    stop_pair(&pair);
}

TEST(a_server_cannot_reply_to_a_client_that_the_thread_has_never_been_in)
{
    struct pair pair = connect_pair(PLACEMENT_USER, PLACEMENT_KERNEL);
    struct errand errand = {.puppet = &pair.server, .order = DO_CALL, .a = pair.tail};

    errand_start(&errand);
    CHECK_EQ(errand_finish(&errand), 0);
    CHECK_EQ(tell(&pair.client, DO_STAT, STAT_ANSWERS, 0, 0), 0);
    stop_pair(&pair);
}
