#include "server.h"

#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "client.h"

#define NEVER UINT64_MAX
#define ACCEPT_PAUSE_MS 100

/* Position 0 is the listener. Clients follow, with no gaps, at the same position in both arrays. */
static struct pollfd watched[1 + SERVER_MAX_CLIENTS];
static struct client *clients[1 + SERVER_MAX_CLIENTS];
static unsigned client_count;

/* When accept lacks memory or descriptors the listener stays ready, and the loop would spin. */
static uint64_t accept_paused_until;

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void accept_clients(uint64_t now, uint64_t patience)
{
    while (client_count < SERVER_MAX_CLIENTS) {
        int fd = accept(watched[0].fd, NULL, NULL);
        if (fd < 0) {
            if (errno != EAGAIN && errno != ECONNABORTED && errno != EINTR)
                accept_paused_until = now + ACCEPT_PAUSE_MS;
            return;
        }
        struct client *client = client_create(fd, now, patience);
        if (!client) {
            close(fd);
            accept_paused_until = now + ACCEPT_PAUSE_MS;
            return;
        }
        client_count++;
        clients[client_count] = client;
        /* Its request has usually come already, so it gets a turn without another poll. */
        watched[client_count] = (struct pollfd){.fd = fd, .events = POLLIN, .revents = POLLIN};
    }
}

/* Goes backwards, so that the client moved into a finished one's place has had its turn. */
static void serve_clients(uint64_t now)
{
    for (unsigned i = client_count; i > 0; i--) {
        if (watched[i].revents)
            watched[i].events = client_step(clients[i], now);
        if (watched[i].events && now >= client_deadline(clients[i]))
            watched[i].events = client_expire(clients[i], now);
        if (!watched[i].events) {
            client_destroy(clients[i]);
            clients[i] = clients[client_count];
            watched[i] = watched[client_count];
            client_count--;
        }
    }
}

static int wait_for_events(uint64_t now)
{
    bool paused = now < accept_paused_until;
    uint64_t wake = paused ? accept_paused_until : NEVER;

    for (unsigned i = 1; i <= client_count; i++) {
        uint64_t deadline = client_deadline(clients[i]);
        if (deadline < wake)
            wake = deadline;
    }
    watched[0].events = paused || client_count == SERVER_MAX_CLIENTS ? 0 : POLLIN;
    return poll(watched, 1 + client_count, wake == NEVER ? -1 : (int)(wake - now));
}

static int serve(int listener, uint64_t patience_ms)
{
    uint64_t now = now_ms();

    watched[0].fd = listener;
    for (;;) {
        if (wait_for_events(now) < 0) {
            if (errno == EINTR)
                continue;
            return -errno;
        }
        if (watched[0].revents & (POLLERR | POLLHUP | POLLNVAL))
            return -ENETDOWN;
        now = now_ms();
        if (watched[0].revents)
            accept_clients(now, patience_ms);
        serve_clients(now);
    }
}

int server_run(int listener, uint64_t patience_ms)
{
    int error = serve(listener, patience_ms);

    for (; client_count; client_count--)
        client_destroy(clients[client_count]);
    return error;
}
