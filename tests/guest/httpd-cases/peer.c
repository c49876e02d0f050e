#include "peer.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "cases.h"

#define CONNECT_TRIES 100

int peer_connect(int port)
{
    const struct sockaddr_in server = {
        .sin_family = AF_INET,
        .sin_port = htons(port),
        .sin_addr = {htonl(INADDR_LOOPBACK)},
    };
    const struct timeval patience = {.tv_sec = 20};
    const int on = 1;

    /* A server that was started in the background may not be listening yet. */
    for (int tries = 0; tries < CONNECT_TRIES; tries++) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);
        CHECK_EQ(setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)), 0);
        CHECK_EQ(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)), 0);
        if (connect(fd, (const struct sockaddr *)&server, sizeof(server)) == 0)
            return fd;
        int error = errno;
        close(fd);
        if (!CHECK_EQ(error, ECONNREFUSED))
            break;
        usleep(100000);
    }
    FAIL("cannot connect to port %d", port);
    return -1;
}

void peer_send(int fd, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ssize_t sent = send(fd, text, left, MSG_NOSIGNAL);
        REQUIRE(sent > 0);
        text += sent;
        left -= (size_t)sent;
    }
}

struct reply peer_read_head(int fd)
{
    struct reply reply = {0};

    /* A look ahead finds the head's end, so that nothing after it is taken. */
    for (size_t have = 0; !strstr(reply.head, "\r\n\r\n");) {
        ssize_t got = recv(fd, reply.head + have, sizeof(reply.head) - 1 - have, MSG_PEEK);
        if (!CHECK(got > 0))
            return reply;
        char *end = strstr(reply.head, "\r\n\r\n");
        if (end) {
            end[4] = '\0';
            got = end + 4 - (reply.head + have);
        }
        CHECK_EQ(recv(fd, reply.head + have, (size_t)got, 0), got);
        have += (size_t)got;
    }
    const char *length = strstr(reply.head, "\r\nContent-Length: ");
    if (CHECK(strncmp(reply.head, "HTTP/1.1 ", 9) == 0))
        reply.status = atoi(reply.head + 9);
    if (CHECK((length != NULL) == (reply.status != 304)) && length)
        reply.length = strtoul(length + 18, NULL, 10);
    return reply;
}

struct reply peer_read(int fd)
{
    struct reply reply = peer_read_head(fd);
    if (reply.length && CHECK(reply.length < sizeof(reply.body)))
        CHECK_EQ(recv(fd, reply.body, reply.length, MSG_WAITALL), reply.length);
    return reply;
}

struct reply peer_ask(const char *request)
{
    int fd = peer_connect(PORT);
    peer_send(fd, request);
    struct reply reply = peer_read(fd);
    close(fd);
    return reply;
}

bool peer_sees_end(int fd)
{
    char byte;
    return recv(fd, &byte, 1, 0) == 0;
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
