/* The reply gate, by which a domain answers a client in ring 3. */
#include <gate.h>

#include "puppet.h"

#define ALL_INT3 ((long)0xccccccccccccccccul)

struct pair {
    struct puppet client, server;
    uintptr_t entry; /* the server's */
};

static struct pair connect_pair(enum placement client, enum placement server)
{
    struct pair pair = {puppet_start(client), puppet_start(server), 0};

    tell(&pair.client, DO_CONNECT, pair.server.pid, 0, 0);
    pair.entry = connection_between(pair.client.pid, &pair.server).server_entry;
    return pair;
}

static void stop_pair(struct pair *pair)
{
    CHECK_EQ(tell(&pair->client, DO_FORWARD, DO_MIX, 1, 2), mix(1, 2, 0));
    CHECK_EQ(usys_system_audit(), 0);
    puppet_stop(&pair->client);
    puppet_stop(&pair->server);
}

/* A stranger that calls the gate dies at the server's record, and elsewhere at an INT3. */
static bool has_reply_gate(const struct pair *pair)
{
    struct puppet stranger = puppet_start(PLACEMENT_KERNEL);

    CHECK_EQ(tell(&stranger, DO_CALL, pair->entry + REPLY_GATE, 0, 0), -EOWNERDEAD);
    CHECK(puppet_died(&stranger, ""));
    return strstr(stranger.end.crash, "tried to write") != NULL;
}

TEST(a_reply_gate_comes_and_goes_as_either_end_moves)
{
    struct pair pair = connect_pair(PLACEMENT_USER, PLACEMENT_KERNEL);

    CHECK(has_reply_gate(&pair));
    place(pair.client.pid, PLACEMENT_KERNEL);
    CHECK(!has_reply_gate(&pair));
    place(pair.client.pid, PLACEMENT_USER);
    CHECK(has_reply_gate(&pair));

    /* In ring 3 a process can read its code, so no token may be left there. */
    place(pair.server.pid, PLACEMENT_USER);
    CHECK_EQ(tell(&pair.server, DO_READ, pair.entry + REPLY_GATE, 0, 0), ALL_INT3);
    place(pair.server.pid, PLACEMENT_KERNEL);
    CHECK(has_reply_gate(&pair));
    stop_pair(&pair);
}

TEST(a_server_cannot_reply_to_a_client_that_is_not_waiting)
{
    struct pair pair = connect_pair(PLACEMENT_USER, PLACEMENT_KERNEL);

    /* This thread has been in the client, which so has a record with an old stack pointer. */
    CHECK_EQ(tell(&pair.client, DO_FORWARD, DO_COUNT, 0, 0), 1);
    CHECK_EQ(tell(&pair.server, DO_CALL, pair.entry + REPLY_GATE, 77, 0), -EOWNERDEAD);
    CHECK_EQ(tell(&pair.client, DO_STAT, STAT_ANSWERS, 0, 0), 1);
    CHECK(puppet_is_well(&pair.client) && puppet_is_well(&pair.server));
    stop_pair(&pair);
}

TEST(a_server_cannot_reply_to_a_client_that_the_thread_has_never_been_in)
{
    struct pair pair = connect_pair(PLACEMENT_USER, PLACEMENT_KERNEL);
    struct errand errand = {.puppet = &pair.server, .order = DO_CALL, .a = pair.entry + REPLY_GATE};

    errand_start(&errand);
    CHECK_EQ(errand_finish(&errand), -EOWNERDEAD);
    stop_pair(&pair);
}
