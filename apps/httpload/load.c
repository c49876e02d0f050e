#include "load.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "../httpd/path.h"
#include "../httpd/request.h"
#include "expected.h"

#define MAX_REPLY_HEAD_BYTES 1024
#define RECEIVE_BYTES 65536

struct connection {
    struct reply_progress progress;
    size_t held; /* of a head that came in pieces */
    char head[MAX_REPLY_HEAD_BYTES];
};

struct load {
    struct load_plan plan;
    struct load_totals totals;
    struct expected expected;
    uint64_t unsent;
    unsigned in_flight;
    size_t request_length;
    char request[HTTP_MAX_HEAD_BYTES];
    char received[RECEIVE_BYTES];
    /* A connection's socket is here: -1 if it has none, with no events if it awaits no reply. */
    struct pollfd sockets[LOAD_MAX_CLIENTS];
    struct connection connections[];
};

static void write_request(struct load *load)
{
    const char *target = load->plan.target;
    char *out = load->request + sprintf(load->request, "GET %s", target[0] == '/' ? "" : "/");

    for (; *target; target++) {
        if ((unsigned char)*target > ' ' && (unsigned char)*target < 0x7f)
            *out++ = *target;
        else
            out = http_encode_path(out, (struct text){target, 1});
    }
    *out = '\0';
    expected_load(&load->expected, load->plan.root, load->request + TEXT("GET ").length);
    out += sprintf(out, " HTTP/1.1\r\nHost: localhost\r\n%s\r\n",
                   load->plan.close ? "Connection: close\r\n" : "");
    load->request_length = (size_t)(out - load->request);
}

int load_create(const struct load_plan *plan, struct load **created)
{
    if (strlen(plan->target) > HTTP_MAX_HEAD_BYTES / 4)
        return -ENAMETOOLONG;
    struct load *load = calloc(1, sizeof(*load) + plan->clients * sizeof(struct connection));
    if (!load)
        return -ENOMEM;
    load->plan = *plan;
    for (unsigned i = 0; i < plan->clients; i++)
        load->sockets[i].fd = -1;
    write_request(load);
    *created = load;
    return 0;
}

static void disconnect(struct pollfd *socket)
{
    if (socket->fd >= 0)
        close(socket->fd);
    socket->fd = -1;
}

void load_destroy(struct load *load)
{
    for (unsigned i = 0; i < load->plan.clients; i++)
        disconnect(&load->sockets[i]);
    expected_free(&load->expected);
    free(load);
}

static void end_request(struct load *load, unsigned client)
{
    load->sockets[client].events = 0;
    load->in_flight--;
}

__attribute__((format(printf, 3, 4))) static void fail(struct load *load, unsigned client,
                                                       const char *format, ...)
{
    if (load->totals.failed++ == 0) {
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(load->totals.first_failure, sizeof(load->totals.first_failure), format,
                  arguments);
        va_end(arguments);
    }
    disconnect(&load->sockets[client]);
    end_request(load, client);
}

/* Waiting out a dead server once for each remaining request could take days. */
static void give_up(struct load *load, const char *reason)
{
    for (unsigned i = 0; i < load->plan.clients; i++)
        if (load->sockets[i].events)
            fail(load, i, "%s", reason);
    load->totals.requests += load->unsent;
    load->totals.failed += load->unsent;
    load->unsent = 0;
}

/* Ends the request after `action` has set errno. */
static void fail_to(struct load *load, unsigned client, const char *action)
{
    if (errno == EAGAIN || errno == EINPROGRESS || errno == ETIMEDOUT)
        give_up(load, "the server stopped answering");
    else
        fail(load, client, "cannot %s: %s", action, strerror(errno));
}

static bool connect_to_server(struct pollfd *client, uint16_t port)
{
    const struct timeval patience = {.tv_sec = LOAD_PATIENCE_SECONDS};
    const struct sockaddr_in server = {
        .sin_family = AF_INET,
        .sin_port = htons(port),
        .sin_addr = {htonl(INADDR_LOOPBACK)},
    };

    client->fd = socket(AF_INET, SOCK_STREAM, 0);
    return client->fd >= 0 &&
           setsockopt(client->fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) == 0 &&
           connect(client->fd, (const struct sockaddr *)&server, sizeof(server)) == 0;
}

static bool send_all(int fd, struct text text)
{
    while (text.length) {
        ssize_t sent = send(fd, text.at, text.length, MSG_NOSIGNAL);
        if (sent < 0)
            return false;
        text = text_after(text, (size_t)sent);
    }
    return true;
}

static void send_request(struct load *load, unsigned client)
{
    struct pollfd *socket = &load->sockets[client];

    load->unsent--;
    load->totals.requests++;
    load->in_flight++;
    load->connections[client].progress = (struct reply_progress){0};
    load->connections[client].held = 0;
    socket->events = POLLIN;

    if (socket->fd < 0 && !connect_to_server(socket, load->plan.port))
        fail_to(load, client, "connect");
    else if (!send_all(socket->fd, (struct text){load->request, load->request_length}))
        fail_to(load, client, "send");
    else if (load->plan.in_flight)
        load->plan.in_flight(load->totals.requests, load->plan.context);
}

static void keep_busy(struct load *load, unsigned client)
{
    while (load->unsent && !load->sockets[client].events)
        send_request(load, client);
    /* An idle connection could keep another from its turn at a full server. */
    if (!load->sockets[client].events && load->plan.clients > 1)
        disconnect(&load->sockets[client]);
}

static void judge_reply(struct load *load, unsigned client, enum reply_verdict verdict)
{
    switch (verdict) {
    case REPLY_UNFINISHED:
        break;
    case REPLY_RIGHT:
        load->totals.bytes += load->expected.size;
        end_request(load, client);
        if (load->plan.close)
            disconnect(&load->sockets[client]);
        break;
    case REPLY_MALFORMED:
        fail(load, client, "the reply is not well-formed HTTP/1.1");
        break;
    case REPLY_WRONG_STATUS:
        fail(load, client, "the status is %u", load->connections[client].progress.status);
        break;
    case REPLY_UNCHECKABLE:
        fail(load, client, "cannot read the file to compare: %s", strerror(-load->expected.error));
        break;
    case REPLY_WRONG_LENGTH:
        fail(load, client, "Content-Length is not the file's size");
        break;
    case REPLY_WRONG_BYTES:
        fail(load, client, "the body differs from the file");
        break;
    case REPLY_TOO_LONG:
        fail(load, client, "more bytes came than the file has");
        break;
    }
}

static void receive_reply(struct load *load, unsigned client)
{
    struct connection *connection = &load->connections[client];
    size_t held = connection->held;

    ssize_t got = recv(load->sockets[client].fd, load->received + held, RECEIVE_BYTES - held, 0);
    if (got < 0) {
        fail_to(load, client, "receive");
        return;
    }
    if (got == 0) {
        fail(load, client, "the server closed the connection early");
        return;
    }
    if (held)
        memcpy(load->received, connection->head, held);

    struct text input = {load->received, held + (size_t)got};
    enum reply_verdict verdict = expected_check(&load->expected, &connection->progress, &input);
    if (verdict == REPLY_UNFINISHED && input.length > sizeof(connection->head)) {
        verdict = REPLY_MALFORMED;
    } else if (verdict == REPLY_UNFINISHED) {
        memcpy(connection->head, input.at, input.length);
        connection->held = input.length;
    }
    judge_reply(load, client, verdict);
}

/* A lone client has nothing to choose between, so it saves the poll and waits in recv. */
static bool wait_for_replies(struct load *load)
{
    if (load->plan.clients == 1) {
        load->sockets[0].revents = POLLIN;
        return true;
    }
    int ready = poll(load->sockets, load->plan.clients, LOAD_PATIENCE_SECONDS * 1000);
    if (ready <= 0)
        give_up(load, ready < 0 ? strerror(errno) : "the server stopped answering");
    return ready > 0;
}

const struct load_totals *load_run(struct load *load, uint64_t requests)
{
    load->unsent = requests;
    for (unsigned i = 0; i < load->plan.clients; i++)
        keep_busy(load, i);

    while (load->in_flight && wait_for_replies(load)) {
        for (unsigned i = 0; i < load->plan.clients; i++) {
            if (load->sockets[i].events && load->sockets[i].revents) {
                receive_reply(load, i);
                keep_busy(load, i);
            }
        }
    }
    return &load->totals;
}
