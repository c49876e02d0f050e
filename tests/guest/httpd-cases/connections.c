/* How connections behave: reuse, pipelining, crowds, and clients that are slow or go away. */
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cases.h"
#include "peer.h"

#define CROWD 300

static void check_big_reply(int fd)
{
    static unsigned char body[BIG_BYTES];

    REQUIRE(peer_read_head(fd).length == BIG_BYTES);
    REQUIRE(recv(fd, body, BIG_BYTES, MSG_WAITALL) == BIG_BYTES);
    for (size_t i = 0; i < BIG_BYTES; i++)
        REQUIRE(body[i] == i % 251);
}

TEST(a_connection_lasts_as_long_as_asked)
{
    int fd = peer_connect(PORT);
    peer_send(fd, GET("/missing"));
    CHECK_EQ(peer_read(fd).status, 404);
    peer_send(fd, "GET /a.txt HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
    CHECK(strstr(peer_read(fd).head, "Connection: keep-alive") != NULL);
    peer_send(fd, "GET /a.txt HTTP/1.1\r\nHost: h\r\nConnection: close\r\n\r\n" GET("/b.txt"));
    CHECK_STR(peer_read(fd).body, "alpha");
    CHECK(peer_sees_end(fd));
    close(fd);
}

TEST(pipelined_requests_are_answered_in_order_after_a_half_close)
{
    int fd = peer_connect(PORT);
    peer_send(fd, GET("/big.bin"));
    for (int i = 0; i < 20; i++)
        peer_send(fd, GET("/a.txt") GET("/empty") GET("/b.txt"));
    CHECK_EQ(shutdown(fd, SHUT_WR), 0);

    check_big_reply(fd);
    for (int i = 0; i < 20; i++) {
        CHECK_STR(peer_read(fd).body, "alpha");
        CHECK_STR(peer_read(fd).body, "");
        CHECK_STR(peer_read(fd).body, "beta");
    }
    CHECK(peer_sees_end(fd));
    close(fd);
}

TEST(a_request_may_come_a_byte_at_a_time)
{
    int fd = peer_connect(PORT);
    for (const char *next = GET("/a.txt"); *next; next++) {
        peer_send(fd, (char[]){*next, '\0'});
        usleep(1000);
    }
    CHECK_STR(peer_read(fd).body, "alpha");
    close(fd);
}

TEST(a_crowd_is_served_at_once)
{
    int fds[CROWD];
    for (int i = 0; i < CROWD; i++) {
        fds[i] = peer_connect(PORT);
        REQUIRE(fds[i] >= 0);
    }
    for (int i = 0; i < CROWD; i++)
        peer_send(fds[i], i % 2 ? GET("/a.txt") : GET("/b.txt"));
    for (int i = 0; i < CROWD; i++)
        if (!CHECK_STR(peer_read(fds[i]).body, i % 2 ? "alpha" : "beta"))
            break;
    for (int i = 0; i < CROWD; i++)
        close(fds[i]);
}

TEST(stalled_clients_hold_nobody_up)
{
    int silent = peer_connect(PORT);
    int deaf = peer_connect(PORT);
    peer_send(silent, "GET /a.t");
    peer_send(deaf, GET("/big.bin"));
    CHECK_STR(peer_ask(GET("/b.txt")).body, "beta");
    check_big_reply(deaf);
    close(silent);
    close(deaf);
}

TEST(a_client_may_leave_in_the_middle_of_a_file)
{
    int fd = peer_connect(PORT);
    peer_send(fd, GET("/big.bin"));
    CHECK_EQ(peer_read_head(fd).status, 200);
    close(fd);
    CHECK_STR(peer_ask(GET("/a.txt")).body, "alpha");
}

TEST(idle_and_trickling_clients_are_timed_out)
{
    int idle = peer_connect(IMPATIENT_PORT);
    struct pollfd slow = {.fd = peer_connect(IMPATIENT_PORT), .events = POLLIN};
    int drips = 0;

    peer_send(slow.fd, "GET / HTTP/1.1\r\n");
    while (poll(&slow, 1, 200) == 0 && ++drips < 50)
        peer_send(slow.fd, "A: b\r\n");
    CHECK(drips < 50);
    CHECK_EQ(peer_read(slow.fd).status, 408);
    CHECK(peer_sees_end(slow.fd));
    CHECK(peer_sees_end(idle));
    close(slow.fd);
    close(idle);
}

TEST(a_client_that_stops_reading_is_dropped)
{
    static char body[BIG_BYTES];
    int fd = peer_connect(IMPATIENT_PORT);

    peer_send(fd, GET("/large.bin"));
    CHECK_EQ(peer_read_head(fd).length, BIG_BYTES);
    sleep(2);
    CHECK(recv(fd, body, BIG_BYTES, MSG_WAITALL) < BIG_BYTES);
    CHECK_FAILS(recv(fd, body, 1, 0), ECONNRESET);
    close(fd);
}
