/*
 * One thread sends 64 bytes on each of many connections in turn, and waits for them to come back.
 * Another is the server. Only one connection is ever ready, which is the worst case for its wait.
 */
#include "echo.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench.h"
#include "sampler.h"

#define MESSAGE_BYTES 64
#define LAST_MESSAGE 'q' /* its first byte; the server ends when it has answered */
#define MOST_CONNECTIONS 500
#define BATCH 50
#define SAMPLES 11 /* so that the batches go round all the connections */

static const unsigned counts[] = {50, MOST_CONNECTIONS};

static struct {
    int listener;
    int epoll;
    unsigned count;
    unsigned turn;
    int clients[MOST_CONNECTIONS];
    struct pollfd served[MOST_CONNECTIONS];
    fd_set served_set;
} echo;

/* Each of these gives the connection that has input, or -1. */
static int wait_in_epoll(void)
{
    struct epoll_event event;

    return epoll_wait(echo.epoll, &event, 1, -1) == 1 ? event.data.fd : -1;
}

static int wait_in_poll(void)
{
    const struct pollfd *entry = echo.served;

    if (poll(echo.served, echo.count, -1) != 1)
        return -1;
    while (!entry->revents)
        entry++;
    return entry->fd;
}

static int wait_in_select(void)
{
    fd_set ready = echo.served_set;
    const fd_mask *word = ready.fds_bits;

    if (select(echo.served[echo.count - 1].fd + 1, &ready, NULL, NULL, NULL) != 1)
        return -1;
    while (!*word)
        word++;
    return (int)((word - ready.fds_bits) * NFDBITS) + __builtin_ctzl(*word);
}

static const struct way {
    const char *prefix;
    int (*wait)(void);
} ways[] = {{"echo", wait_in_epoll}, {"echo-poll", wait_in_poll}, {"echo-select", wait_in_select}};

/* After a failure it shuts every connection, so that the client does not wait for ever. */
static void *serve(void *way)
{
    char bytes[MESSAGE_BYTES];

    for (;;) {
        int fd = ((const struct way *)way)->wait();
        if (read(fd, bytes, sizeof(bytes)) != sizeof(bytes) ||
            write(fd, bytes, sizeof(bytes)) != sizeof(bytes))
            break;
        if (bytes[0] == LAST_MESSAGE)
            return NULL;
    }
    for (unsigned i = 0; i < echo.count; i++)
        shutdown(echo.served[i].fd, SHUT_RDWR);
    return NULL;
}

static bool exchange(char first)
{
    char sent[MESSAGE_BYTES] = {first, (char)echo.turn};
    char received[MESSAGE_BYTES];
    int fd = echo.clients[echo.turn++ % echo.count];

    return write(fd, sent, sizeof(sent)) == sizeof(sent) &&
           read(fd, received, sizeof(received)) == sizeof(received) &&
           memcmp(sent, received, sizeof(sent)) == 0;
}

static uint64_t time_exchanges(const void *context __unused, unsigned operations)
{
    uint64_t start = fenced_ticks();

    while (operations--) {
        if (!exchange(0)) {
            complain("a message did not come back");
            return BATCH_FAILED;
        }
    }
    return fenced_ticks() - start;
}

static bool connect_one(void)
{
    struct sockaddr_in address;
    socklen_t length = sizeof(address);
    int client = socket(AF_INET, SOCK_STREAM, 0);
    int served = -1;

    if (client >= 0 && getsockname(echo.listener, (struct sockaddr *)&address, &length) == 0 &&
        connect(client, (struct sockaddr *)&address, length) == 0)
        served = accept(echo.listener, NULL, NULL);
    if (served < 0) {
        complain("cannot make connection %u: %s", echo.count + 1, strerror(errno));
        close(client);
        return false;
    }
    echo.clients[echo.count] = client;
    echo.served[echo.count++] = (struct pollfd){served, POLLIN, 0};
    FD_SET(served, &echo.served_set);
    return true;
}

static bool watch_all(void)
{
    echo.epoll = epoll_create1(0);
    for (unsigned i = 0; i < echo.count; i++) {
        struct epoll_event event = {EPOLLIN, {.fd = echo.served[i].fd}};
        if (epoll_ctl(echo.epoll, EPOLL_CTL_ADD, event.data.fd, &event) < 0)
            return complain("cannot watch the connections: %s", strerror(errno));
    }
    return true;
}

static bool measure_served(const char *name, const struct way *way)
{
    pthread_t server;

    if (pthread_create(&server, NULL, serve, (void *)way) != 0)
        return complain("cannot start a thread");
    /* A connection's first exchange allocates what its later ones use again. */
    bool measured =
        time_exchanges(NULL, echo.count) != BATCH_FAILED &&
        measure(&(struct workload){
            .name = name, .operations = BATCH, .samples = SAMPLES, .run = time_exchanges});
    if (!exchange(LAST_MESSAGE))
        shutdown(echo.clients[0], SHUT_WR);
    pthread_join(server, NULL);
    return measured;
}

static const char *name_of(const struct way *way, unsigned count, const char *arrangement)
{
    static char name[32];

    snprintf(name, sizeof(name), "%s-%u-%s", way->prefix, count, arrangement);
    return name;
}

static bool measure_case(const struct way *way, unsigned count, const char *arrangement)
{
    const char *name = name_of(way, count, arrangement);

    begin_case(name);
    if (!is_wanted(name))
        return true;
    while (echo.count < count) {
        if (!connect_one())
            return false;
    }
    echo.epoll = -1;
    bool measured = (way->wait != wait_in_epoll || watch_all()) && measure_served(name, way);
    close(echo.epoll);
    return measured;
}

bool echoes_are_wanted(const char *arrangement)
{
    bool is_any = false;

    for (size_t i = 0; i < COUNT_OF(counts); i++)
        for (const struct way *way = ways; way < ways + COUNT_OF(ways); way++)
            is_any |= is_wanted(name_of(way, counts[i], arrangement));
    return is_any;
}

bool measure_echoes(const char *arrangement)
{
    const struct sockaddr_in address = {.sin_family = AF_INET,
                                        .sin_addr = {htonl(INADDR_LOOPBACK)}};
    bool all = true;

    memset(&echo, 0, sizeof(echo));
    echo.listener = socket(AF_INET, SOCK_STREAM, 0);
    if (echo.listener < 0 ||
        bind(echo.listener, (const struct sockaddr *)&address, sizeof(address)) < 0 ||
        listen(echo.listener, 1) < 0)
        all = complain("cannot listen for the echo cases: %s", strerror(errno));
    for (size_t i = 0; all && i < COUNT_OF(counts); i++)
        for (const struct way *way = ways; way < ways + COUNT_OF(ways); way++)
            all &= measure_case(way, counts[i], arrangement);
    while (echo.count--) {
        close(echo.clients[echo.count]);
        close(echo.served[echo.count].fd);
    }
    close(echo.listener);
    return all;
}
