/* Many connections, and what happens at the limits. */
#include <chcore/fd.h>

#include "children.h"
#include "raw.h"

TEST(hundreds_of_connections_at_once)
{
    enum {
        COUNT = 400
    };
    static struct pollfd servers[COUNT];
    static int clients[COUNT];
    int listener = open_listener(SOMAXCONN);

    for (int i = 0; i < COUNT; i++) {
        clients[i] = socket(AF_INET, SOCK_STREAM, 0);
        REQUIRE(connect_to(clients[i], port_of(listener)) == 0);
        servers[i] = (struct pollfd){.fd = accept(listener, NULL, NULL), .events = POLLIN};
    }
    for (int i = 0; i < COUNT; i += 2)
        CHECK_EQ(send(clients[i], &i, sizeof(i), 0), sizeof(i));
    CHECK_EQ(poll(servers, COUNT, 0), COUNT / 2);
    for (int i = 0; i < COUNT; i++) {
        int number = -1;
        CHECK_EQ(servers[i].revents, i % 2 ? 0 : POLLIN);
        recv(servers[i].fd, &number, sizeof(number), MSG_DONTWAIT);
        CHECK_EQ(number, i % 2 ? -1 : i);
        close_pair((struct pair){clients[i], servers[i].fd});
    }
    close(listener);
}

TEST(closing_connections_wait_for_their_peers)
{
    CHECK_EQ(kept_among_half_closed(700, 0), 700);
}

/* Takes all that it may, over two connections, and tells how many that was. */
int child_hoard(long port)
{
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    ipc_struct_t servers[] = {raw_connect(), raw_connect()};
    long report[2] = {1, 0};

    while ((report[1] = raw_open(&servers[report[0] % 2], NET_STREAM)) >= 0)
        report[0]++;
    if (connect_to(fd, port) || send(fd, report, sizeof(report), 0) < 0)
        return 1;
    return (int)job_receive_byte(&(struct job){.fd = fd});
}

/* More rounds than the server has room for, unless each dead hoarder's share comes back. */
TEST(a_hoarder_stops_at_its_share)
{
    int listener = open_listener(1);

    set_timeout(listener, SO_RCVTIMEO, PATIENCE_MS);
    for (int round = 0; round <= NET_SOCKETS_MAX / NET_SOCKETS_PER_PROCESS; round++) {
        long report[2] = {0, 0};
        long child = child_start("hoard", port_of(listener));
        int fd = accept(listener, NULL, NULL);
        CHECK_EQ(recv(fd, report, sizeof(report), MSG_WAITALL), sizeof(report));
        CHECK_EQ(report[0], NET_SOCKETS_PER_PROCESS);
        CHECK_EQ(report[1], -EMFILE);
        close_pair(open_pair());
        child_kill(child);
        CHECK_EQ(recv(fd, report, 1, 0), 0);
        close(fd);
    }
    close(listener);
}

TEST(backlogs_count_towards_the_share)
{
    enum {
        FULL = NET_SOCKETS_PER_PROCESS / (1 + NET_BACKLOG_MAX)
    };
    int listeners[FULL];

    for (int i = 0; i < FULL; i++)
        listeners[i] = open_listener(SOMAXCONN);
    CHECK_FAILS(socket(AF_INET, SOCK_STREAM, 0), EMFILE);
    for (int i = 0; i < FULL; i++)
        close(listeners[i]);
    close_pair(open_pair());
}

TEST(accept_without_a_descriptor_loses_no_connection)
{
    static int copies[FD_MAX];
    int listener = open_listener(1);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    int count = 0;

    CHECK_EQ(connect_to(client, port_of(listener)), 0);
    while ((copies[count] = dup(client)) >= 0)
        count++;
    CHECK_FAILS(accept(listener, NULL, NULL), EMFILE);
    while (count)
        close(copies[--count]);
    REQUIRE(events_now(listener) == POLLIN);
    close_pair((struct pair){client, accept(listener, NULL, NULL)});
    close(listener);
}
