/* poll and select remember their last descriptors. That must save calls, and change no answer. */
#include <stdlib.h>
#include <sys/select.h>

#include <chcore/board.h>

#include "support.h"

#define CHANNELS 6
#define ENTRIES 12 /* more than are compared one by one */
#define STEPS 600

/* A descriptor whose readiness the case knows, and the one that feeds it. */
static struct channel {
    int fd;
    int feeder;
    bool has_input;
} channels[CHANNELS];

static unsigned seed;

static unsigned choose(unsigned count)
{
    return (unsigned)rand_r(&seed) / 16 % count;
}

/* Another kind of file takes over the channel's descriptor, or a new one of the same kind. */
static void renew(struct channel *channel)
{
    struct pair pair = {-1, -1};
    int ends[2];

    if (choose(2))
        pair = open_pair();
    else if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0)
        pair = (struct pair){ends[0], ends[1]};
    if (choose(2))
        close(channel->fd);
    CHECK_EQ(dup2(pair.server, channel->fd), channel->fd);
    CHECK_EQ(dup2(pair.client, channel->feeder), channel->feeder);
    close_pair(pair);
    channel->has_input = false;
}

static void toggle(struct channel *channel)
{
    char byte = 0;

    CHECK_EQ(channel->has_input ? read(channel->fd, &byte, 1) : write(channel->feeder, &byte, 1),
             1);
    channel->has_input = !channel->has_input;
}

static short expected_of(struct pollfd entry)
{
    if (entry.fd < 0)
        return 0;
    return (short)(entry.events &
                   (POLLOUT | (channels[entry.fd - channels[0].fd].has_input ? POLLIN : 0)));
}

static void check_poll(struct pollfd *fds, size_t count)
{
    int ready = poll(fds, count, 0);

    for (size_t i = 0; i < count; i++) {
        CHECK_EQ(fds[i].revents, expected_of(fds[i]));
        ready -= fds[i].revents != 0;
    }
    CHECK_EQ(ready, 0);
}

static void check_select(const struct pollfd *fds, size_t count)
{
    static const short events[2] = {POLLIN, POLLOUT};
    int limit = channels[choose(CHANNELS)].fd + 1;
    int expected_count = 0;
    fd_set sets[2] = {0}, expected[2] = {0};

    for (const struct pollfd *entry = fds; entry < fds + count; entry++) {
        for (int i = 0; i < 2 && entry->fd >= 0 && entry->fd < limit; i++) {
            if (entry->events & events[i])
                FD_SET(entry->fd, &sets[i]);
            if (expected_of(*entry) & events[i] && !FD_ISSET(entry->fd, &expected[i])) {
                FD_SET(entry->fd, &expected[i]);
                expected_count++;
            }
        }
    }
    CHECK_EQ(select(limit, &sets[0], &sets[1], NULL, &(struct timeval){0}), expected_count);
    CHECK(memcmp(sets, expected, sizeof(sets)) == 0);
}

static struct pollfd random_entry(void)
{
    static const short events[] = {POLLIN, POLLIN, POLLIN, POLLOUT, POLLIN | POLLOUT, 0};

    return (struct pollfd){choose(8) ? channels[choose(CHANNELS)].fd : -1, events[choose(6)],
                           (short)choose(2)};
}

TEST(poll_and_select_follow_every_change_to_their_descriptors)
{
    struct pollfd fds[ENTRIES];
    size_t count = ENTRIES;

    seed = 1;
    for (int i = 0; i < CHANNELS; i++) {
        /* They lie on both sides of the end of a set's first word. */
        channels[i] = (struct channel){.fd = 61 + i, .feeder = 80 + i};
        renew(&channels[i]);
    }
    for (size_t i = 0; i < ENTRIES; i++)
        fds[i] = random_entry();
    for (int step = 0; step < STEPS && !test_state.failed; step++) {
        unsigned change = choose(16);
        if (change == 0)
            renew(&channels[choose(CHANNELS)]);
        else if (change < 3)
            count = 1 + choose(ENTRIES);
        else if (change < 7)
            fds[choose(ENTRIES)] = random_entry();
        else
            toggle(&channels[choose(CHANNELS)]);
        if (step / 20 % 3)
            check_poll(fds, count);
        else
            check_select(fds, count);
    }
    for (int i = 0; i < CHANNELS; i++)
        close_pair((struct pair){channels[i].fd, channels[i].feeder});
}

TEST(a_descriptor_that_was_polled_and_then_closed_is_invalid)
{
    struct pair pair = open_pair();
    int copy = dup(pair.server);

    CHECK_EQ(events_now(pair.server), POLLOUT);
    close(pair.server);
    CHECK_EQ(events_now(pair.server), POLLNVAL);
    close_pair((struct pair){pair.client, copy});
}

TEST(asking_again_about_sockets_makes_no_call)
{
    struct pair pair = open_pair();
    int listener = open_listener(1);

    CHECK_EQ(fcntl(listener, F_SETFL, O_NONBLOCK), 0);
    CHECK_EQ(events_now(pair.server), POLLOUT);

    uint64_t before = calls_to("socket");
    CHECK_EQ(events_now(pair.server), POLLOUT);
    CHECK_EQ(events_now(listener), 0);
    CHECK_FAILS(accept(listener, NULL, NULL), EAGAIN);
    CHECK_EQ(calls_to("socket"), before);
    close_pair(pair);
    close(listener);
}

TEST(a_poll_that_is_over_leaves_room_for_every_epoll)
{
    struct pair pair = open_pair();
    int epolls[BOARD_BELLS];

    CHECK_EQ(events_now(pair.server), POLLOUT);
    for (int i = 0; i < BOARD_BELLS; i++)
        CHECK((epolls[i] = epoll_create1(0)) >= 0);
    CHECK_EQ(write(pair.client, "x", 1), 1);
    CHECK_EQ(events_now(pair.server), POLLIN | POLLOUT);
    for (int i = 0; i < BOARD_BELLS; i++)
        close(epolls[i]);
    CHECK_EQ(events_now(pair.server), POLLIN | POLLOUT);
    close_pair(pair);
}

TEST(the_child_of_a_fork_polls_its_own_handles)
{
    struct pair pair = open_pair();

    CHECK_EQ(events_now(pair.server), POLLOUT);
    pid_t child = fork();
    if (child == 0)
        _exit(events_now(pair.server) != POLLOUT || write(pair.client, "x", 1) != 1 ||
              events_now(pair.server) != (POLLIN | POLLOUT));
    CHECK_EQ(status_of(child), 0);
    CHECK_EQ(events_now(pair.server), POLLIN | POLLOUT);
    close_pair(pair);
}
