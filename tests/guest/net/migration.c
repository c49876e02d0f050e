/* The servers change rings under their clients. */
#include <chcore/process.h>

#include "helpers.h"

static const char *const servers[] = {"socket", "tcpip", "loopback"};

#define SERVER_COUNT (sizeof(servers) / sizeof(*servers))

static void move_to_other_ring(const char *name)
{
    struct process_entry before = {0};
    struct process_entry after = {0};
    struct refusal why = {""};
    long pid = process_find(name, NULL);

    CHECK(process_describe(pid, &before) >= 0);
    if (process_migrate(name, !before.info.placement, NULL, &why) != 1)
        FAIL("%s did not move: %s", name, why.text);
    CHECK(process_describe(pid, &after) >= 0);
    CHECK(after.info.placement != before.info.placement);
}

/* The calls begin before `moves` migrations of the server, and end after them. */
static void block_across(const char *server, int moves)
{
    int listener = open_listener(1);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    struct pair pair = open_pair();
    struct job acceptor;
    struct job receiver;
    struct job poller;

    job_start(&acceptor, job_accept, listener, 0);
    job_start(&poller, job_poll_input, pair.client, 0);
    job_start_blocked(&receiver, job_receive_byte, pair.server, 0);
    for (int i = 0; i < moves; i++)
        move_to_other_ring(server);
    CHECK(!acceptor.done && !receiver.done && !poller.done);

    CHECK_EQ(connect_to(client, port_of(listener)), 0);
    CHECK_EQ(send(pair.client, "m", 1, 0), 1);
    CHECK_EQ(job_finish(&receiver), 'm');
    CHECK_EQ(send(pair.server, "p", 1, 0), 1);
    CHECK_EQ(job_finish(&poller), POLLIN);
    close_pair((struct pair){client, (int)job_finish(&acceptor)});
    close_pair(pair);
    close(listener);
}

static void block_across_each_way(const char *server)
{
    block_across(server, 1);
    block_across(server, 1);
    block_across(server, 2);
}

TEST(socket_migrates_under_blocked_calls)
{
    block_across_each_way("socket");
}

TEST(tcpip_migrates_under_blocked_calls)
{
    block_across_each_way("tcpip");
}

TEST(loopback_migrates_under_blocked_calls)
{
    block_across_each_way("loopback");
}

/* Transfers follow one another until each server has gone out and back four times during them. */
TEST(a_transfer_survives_migrations)
{
    const size_t size = 4 << 20;
    const size_t cycle = 2 * SERVER_COUNT;
    size_t moves_in_flight = 0;
    size_t moves = 0;

    for (int round = 0; round < 20 && moves_in_flight < 4 * cycle; round++) {
        struct pair pair = open_pair();
        struct job sender;
        struct job receiver;

        job_start(&sender, job_send_pattern, pair.client, size);
        job_start(&receiver, job_receive_pattern, pair.server, 0);
        while (!receiver.done) {
            usys_sleep(deadline_after(1 * NS_PER_MS));
            move_to_other_ring(servers[moves++ % SERVER_COUNT]);
            moves_in_flight += !receiver.done;
        }
        CHECK_EQ(job_finish(&receiver), size);
        close(pair.server);
        CHECK_EQ(job_finish(&sender), size);
        close(pair.client);
    }
    CHECK(moves_in_flight >= 4 * cycle);
    while (moves % cycle)
        move_to_other_ring(servers[moves++ % SERVER_COUNT]);
}
