#include "server.h"

#include <errno.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "client.h"
#include "platform.h"

#define NEVER UINT64_MAX
#define ACCEPT_PAUSE_MS 100

/* What the loop needs of a client without opening its vault. */
struct seat {
    struct client *client;
    uint64_t deadline;
    int vault;
};

/* Position 0 is the listener. Clients follow, with no gaps, at the same position in both arrays. */
static struct pollfd watched[1 + SERVER_MAX_CLIENTS];
static struct seat seats[1 + SERVER_MAX_CLIENTS];
static unsigned client_count;
static bool uses_vaults;
static void *spare_memory; /* the last client's, for the next */

/* When accept lacks memory or descriptors the listener stays ready, and the loop would spin. */
static uint64_t accept_paused_until;

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

int server_use_vaults(void)
{
    void *memory;
    int vault = platform_make_vault(client_bytes, &memory);

    if (vault < 0)
        return vault;
    platform_destroy_vault(vault);
    uses_vaults = true;
    return 0;
}

static void enter(const struct seat *seat)
{
    if (uses_vaults)
        platform_open_vault(seat->vault);
}

static void leave(const struct seat *seat)
{
    if (uses_vaults)
        platform_close_vault(seat->vault);
}

/* False for want of memory. */
static bool take_seat(struct seat *seat, int fd, uint64_t now, uint64_t patience)
{
    void *memory = spare_memory;

    spare_memory = NULL;
    if (uses_vaults ? (seat->vault = platform_make_vault(client_bytes, &memory)) < 0
                    : !memory && !(memory = malloc(client_bytes)))
        return false;
    seat->client = memory;
    enter(seat);
    client_start(seat->client, fd, now, patience);
    seat->deadline = client_deadline(seat->client);
    leave(seat);
    return true;
}

static void give_up_seat(const struct seat *seat)
{
    enter(seat);
    client_stop(seat->client);
    if (uses_vaults)
        platform_destroy_vault(seat->vault);
    else if (spare_memory)
        free(seat->client);
    else
        spare_memory = seat->client;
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
        if (!take_seat(&seats[client_count + 1], fd, now, patience)) {
            close(fd);
            accept_paused_until = now + ACCEPT_PAUSE_MS;
            return;
        }
        client_count++;
        /* Its request has usually come already, so it gets a turn without another poll. */
        watched[client_count] = (struct pollfd){.fd = fd, .events = POLLIN, .revents = POLLIN};
    }
}

/* Goes backwards, so that the client moved into a finished one's place has had its turn. */
static void serve_clients(uint64_t now)
{
    for (unsigned i = client_count; i > 0; i--) {
        struct seat *seat = &seats[i];
        if (!watched[i].revents && now < seat->deadline)
            continue;
        enter(seat);
        if (watched[i].revents)
            watched[i].events = client_step(seat->client, now);
        if (watched[i].events && now >= client_deadline(seat->client))
            watched[i].events = client_expire(seat->client, now);
        seat->deadline = client_deadline(seat->client);
        leave(seat);
        if (!watched[i].events) {
            give_up_seat(seat);
            *seat = seats[client_count];
            watched[i] = watched[client_count];
            client_count--;
        }
    }
}

static int wait_for_events(uint64_t now)
{
    bool paused = now < accept_paused_until;
    uint64_t wake = paused ? accept_paused_until : NEVER;

    for (unsigned i = 1; i <= client_count; i++)
        if (seats[i].deadline < wake)
            wake = seats[i].deadline;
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
        give_up_seat(&seats[client_count]);
    return error;
}
