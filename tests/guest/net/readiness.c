/* poll, and calls that do not block. */
#include "helpers.h"

TEST(poll_follows_a_connection)
{
    int fresh = socket(AF_INET, SOCK_STREAM, 0);
    struct pair pair = open_pair();
    char byte;

    CHECK_EQ(events_now(fresh), POLLOUT | POLLHUP);
    CHECK_EQ(events_now(pair.server), POLLOUT);
    CHECK_EQ(send(pair.client, "x", 1, 0), 1);
    CHECK_EQ(events_now(pair.server), POLLIN | POLLOUT);
    CHECK_EQ(recv(pair.server, &byte, 1, 0), 1);
    CHECK_EQ(events_now(pair.server), POLLOUT);
    CHECK_EQ(shutdown(pair.client, SHUT_WR), 0);
    CHECK_EQ(events_now(pair.server), POLLIN | POLLOUT);
    CHECK_EQ(shutdown(pair.server, SHUT_WR), 0);
    CHECK_EQ(events_now(pair.server), POLLIN | POLLOUT | POLLHUP);
    close_pair(pair);
    close(fresh);
}

TEST(a_full_connection_is_writable_again_once_read)
{
    static unsigned char bytes[200000];
    struct pair pair = open_pair();

    size_t queued = fill_up(pair.client);
    REQUIRE(queued <= sizeof(bytes));
    CHECK_EQ(events_now(pair.client), 0);
    CHECK_EQ(recv(pair.server, bytes, queued, MSG_WAITALL), queued);
    CHECK_EQ(await_events(pair.client, POLLOUT), POLLOUT);
    close_pair(pair);
}

TEST(poll_waits_out_its_time)
{
    int listener = open_listener(1);
    deadline_t start = clock_now();

    CHECK_EQ(poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, 40), 0);
    CHECK(clock_now() - start >= 40 * NS_PER_MS);
    close(listener);
}

TEST(every_poller_is_woken)
{
    struct pair pair = open_pair();
    struct job pollers[3];

    job_start_blocked(&pollers[0], job_poll_input, pair.server, 0);
    job_start_blocked(&pollers[1], job_poll_input, pair.server, 0);
    job_start_blocked(&pollers[2], job_poll_with_console, pair.server, 0);
    CHECK_EQ(send(pair.client, "x", 1, 0), 1);
    for (int i = 0; i < 3; i++)
        CHECK_EQ(job_finish(&pollers[i]), POLLIN);
    close_pair(pair);
}

TEST(one_byte_goes_to_one_of_two_receivers)
{
    struct pair pair = open_pair();
    struct job receivers[2];

    job_start_blocked(&receivers[0], job_receive_byte, pair.server, 0);
    job_start_blocked(&receivers[1], job_receive_byte, pair.server, 0);
    CHECK_EQ(send(pair.client, "\1", 1, 0), 1);
    usys_sleep(deadline_after(20 * NS_PER_MS));
    CHECK_EQ(send(pair.client, "\2", 1, 0), 1);
    CHECK_EQ(job_finish(&receivers[0]) + job_finish(&receivers[1]), 3);
    close_pair(pair);
}

TEST(non_blocking_mode_can_be_switched)
{
    int listener = open_listener(1);
    struct pair pair = open_pair();
    struct job receiver;
    char byte;

    CHECK_EQ(fcntl(listener, F_SETFL, O_NONBLOCK), 0);
    CHECK_FAILS(accept(listener, NULL, NULL), EAGAIN);
    CHECK_EQ(fcntl(pair.server, F_SETFL, O_NONBLOCK), 0);
    CHECK_FAILS(read(pair.server, &byte, 1), EAGAIN);
    CHECK_EQ(fcntl(pair.server, F_SETFL, 0), 0);
    job_start_blocked(&receiver, job_receive_byte, pair.server, 0);
    CHECK_EQ(write(pair.client, "x", 1), 1);
    CHECK_EQ(job_finish(&receiver), 'x');
    close_pair(pair);
    close(listener);
}

/* One close changes more sockets than one reply from the stack can name. */
TEST(many_changes_at_once_all_arrive)
{
    enum {
        COUNT = 20
    };
    int listener = open_listener(COUNT);
    struct pollfd entries[COUNT];

    for (int i = 0; i < COUNT; i++) {
        entries[i] = (struct pollfd){.fd = socket(AF_INET, SOCK_STREAM, 0), .events = POLLIN};
        CHECK_EQ(connect_to(entries[i].fd, port_of(listener)), 0);
    }
    close(listener);
    CHECK_EQ(poll(entries, COUNT, 0), COUNT);
    for (int i = 0; i < COUNT; i++) {
        CHECK_EQ(entries[i].revents, POLLIN | POLLERR | POLLHUP);
        close(entries[i].fd);
    }
}
