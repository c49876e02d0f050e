/* Socket options. */
#include <netinet/tcp.h>
#include <sys/stat.h>

#include "helpers.h"

TEST(options_read_back_and_are_inherited)
{
    int listener = open_listener(1);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    struct timeval time;
    socklen_t length = sizeof(time);
    struct stat status;

    set_number(listener, IPPROTO_TCP, TCP_NODELAY, 1);
    set_number(listener, SOL_SOCKET, SO_KEEPALIVE, 5);
    set_timeout(listener, SO_RCVTIMEO, 12500);
    CHECK_EQ(connect_to(client, port_of(listener)), 0);
    int server = accept(listener, NULL, NULL);

    CHECK_EQ(get_number(server, IPPROTO_TCP, TCP_NODELAY), 1);
    CHECK_EQ(get_number(client, IPPROTO_TCP, TCP_NODELAY), 0);
    CHECK_EQ(get_number(server, SOL_SOCKET, SO_KEEPALIVE), 1);
    CHECK_EQ(get_number(server, SOL_SOCKET, SO_TYPE), SOCK_STREAM);
    CHECK_EQ(get_number(server, SOL_SOCKET, SO_ACCEPTCONN), 0);
    CHECK_EQ(get_number(listener, SOL_SOCKET, SO_ACCEPTCONN), 1);
    CHECK_EQ(getsockopt(server, SOL_SOCKET, SO_RCVTIMEO, &time, &length), 0);
    CHECK(time.tv_sec == 12 && time.tv_usec == 500000);
    CHECK(fstat(server, &status) == 0 && S_ISSOCK(status.st_mode));
    close_pair((struct pair){client, server});
    close(listener);
}

TEST(bad_options)
{
    int fd = open_datagram();
    int one = 1;
    struct timeval time = {.tv_usec = 1000000};

    CHECK_FAILS(setsockopt(fd, SOL_SOCKET, 999, &one, sizeof(one)), ENOPROTOOPT);
    CHECK_FAILS(setsockopt(fd, SOL_SOCKET, SO_ERROR, &one, sizeof(one)), ENOPROTOOPT);
    CHECK_FAILS(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &one, sizeof(one)), ENOPROTOOPT);
    CHECK_FAILS(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &one, sizeof(one)), EINVAL);
    CHECK_FAILS(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &time, sizeof(time)), EDOM);
    close(fd);
}

TEST(timeouts_end_each_kind_of_wait)
{
    static unsigned char bytes[400000];
    int listener = open_listener(1);
    struct pair pair = open_pair();
    deadline_t start = clock_now();

    set_timeout(listener, SO_RCVTIMEO, 30);
    set_timeout(pair.client, SO_RCVTIMEO, 30);
    set_timeout(pair.client, SO_SNDTIMEO, 30);
    CHECK_FAILS(accept(listener, NULL, NULL), EAGAIN);
    CHECK_FAILS(recv(pair.client, bytes, 1, 0), EAGAIN);
    CHECK_EQ(send(pair.server, "ab", 2, 0), 2);
    CHECK_EQ(recv(pair.client, bytes, 3, MSG_WAITALL), 2);
    ssize_t sent = send(pair.client, bytes, sizeof(bytes), 0);
    CHECK(sent > 0 && sent < (ssize_t)sizeof(bytes));
    CHECK(clock_now() - start >= 4 * (30 * NS_PER_MS));
    close_pair(pair);
    close(listener);
}

static long job_close(struct job *job)
{
    return close(job->fd);
}

TEST(linger_waits_for_the_peer)
{
    struct pair pair = open_pair();
    struct linger linger = {.l_onoff = 1, .l_linger = 60};
    struct job closer;

    CHECK_EQ(setsockopt(pair.client, SOL_SOCKET, SO_LINGER, &linger, sizeof(linger)), 0);
    size_t queued = fill_up(pair.client);
    job_start_blocked(&closer, job_close, pair.client, 0);
    deadline_t start = clock_now();
    CHECK_EQ(job_receive_pattern(&(struct job){.fd = pair.server}), queued);
    CHECK_EQ(job_finish(&closer), 0);
    CHECK(clock_now() - start < PATIENCE_MS * NS_PER_MS);
    close(pair.server);
}
