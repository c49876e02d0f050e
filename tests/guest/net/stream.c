/* Data on a TCP connection, and how it ends. */
#include <sys/ioctl.h>

#include <chcore/interface.h>

#include "helpers.h"

TEST(bytes_travel_both_ways)
{
    struct pair pair = open_pair();
    char text[16] = "";

    CHECK_EQ(send(pair.client, "ping", 4, 0), 4);
    CHECK_EQ(read(pair.server, text, sizeof(text)), 4);
    CHECK_STR(text, "ping");
    CHECK_EQ(write(pair.server, "pong", 4), 4);
    CHECK_EQ(recv(pair.client, text, sizeof(text), 0), 4);
    CHECK_STR(text, "pong");
    CHECK_EQ(send(pair.client, "", 0, 0), 0);
    CHECK_FAILS(recv(pair.server, text, 1, MSG_DONTWAIT), EAGAIN);
    close_pair(pair);
}

TEST(gathered_and_scattered)
{
    struct pair pair = open_pair();
    char head[4] = "";
    char tail[16] = "";
    struct iovec out[] = {{"ab", 2}, {"", 0}, {"cde", 3}};
    struct iovec in[] = {{head, 3}, {tail, sizeof(tail)}};
    struct msghdr message = {.msg_iov = in, .msg_iovlen = 2};

    CHECK_EQ(writev(pair.client, out, 3), 5);
    CHECK_EQ(sendmsg(pair.client, &(struct msghdr){.msg_iov = out, .msg_iovlen = 3}, 0), 5);
    CHECK_EQ(recvmsg(pair.server, &message, 0), 10);
    CHECK_STR(head, "abc");
    CHECK_STR(tail, "deabcde");
    CHECK_EQ(message.msg_flags, 0);
    close_pair(pair);
}

TEST(peek_leaves_the_bytes)
{
    struct pair pair = open_pair();
    char text[8] = "";
    int waiting = 0;

    CHECK_EQ(send(pair.client, "abc", 3, 0), 3);
    CHECK_EQ(send(pair.client, "def", 3, 0), 3);
    CHECK_EQ(recv(pair.server, text, 1, 0), 1);
    CHECK_EQ(recv(pair.server, text, sizeof(text), MSG_PEEK), 5);
    CHECK_EQ(ioctl(pair.server, FIONREAD, &waiting), 0);
    CHECK_EQ(waiting, 5);
    CHECK_EQ(recv(pair.server, text, sizeof(text), 0), 5);
    CHECK_STR(text, "bcdef");
    close_pair(pair);
}

TEST(wait_all_fills_the_buffer_or_meets_the_end)
{
    static unsigned char bytes[300000];
    struct pair pair = open_pair();
    struct job sender;

    job_start(&sender, job_send_pattern, pair.client, sizeof(bytes) + 1000);
    CHECK_EQ(recv(pair.server, bytes, sizeof(bytes), MSG_WAITALL), sizeof(bytes));
    CHECK(pattern_matches(bytes, sizeof(bytes), 0));
    CHECK_EQ(recv(pair.server, bytes, sizeof(bytes), MSG_WAITALL), 1000);
    CHECK_EQ(job_finish(&sender), sizeof(bytes) + 1000);
    close_pair(pair);
}

TEST(large_transfers_cross_intact)
{
    const size_t size = 2 << 20;
    struct pair pair = open_pair();
    struct job jobs[4];

    job_start(&jobs[0], job_send_pattern, pair.client, size);
    job_start(&jobs[1], job_send_pattern, pair.server, size);
    job_start(&jobs[2], job_receive_pattern, pair.client, 0);
    job_start(&jobs[3], job_receive_pattern, pair.server, 0);
    for (int i = 0; i < 4; i++)
        CHECK_EQ(job_finish(&jobs[i]), size);
    close_pair(pair);
}

TEST(single_bytes_pile_up_in_order)
{
    unsigned char bytes[5000];
    struct pair pair = open_pair();

    pattern_fill(bytes, sizeof(bytes), 0);
    for (size_t i = 0; i < sizeof(bytes); i++)
        REQUIRE(send(pair.client, bytes + i, 1, MSG_DONTWAIT) == 1);
    memset(bytes, 0, sizeof(bytes));
    CHECK_EQ(recv(pair.server, bytes, sizeof(bytes), MSG_DONTWAIT), sizeof(bytes));
    CHECK(pattern_matches(bytes, sizeof(bytes), 0));
    close_pair(pair);
}

TEST(close_delivers_what_was_still_queued)
{
    struct pair pair = open_pair();
    size_t queued = fill_up(pair.client);

    CHECK(queued > 65535);
    CHECK_EQ(close(pair.client), 0);
    CHECK_EQ(job_receive_pattern(&(struct job){.fd = pair.server}), queued);
    close(pair.server);
}

TEST(half_close_leaves_the_other_direction)
{
    struct pair pair = open_pair();
    char byte;

    CHECK_EQ(shutdown(pair.client, SHUT_WR), 0);
    CHECK_FAILS(send(pair.client, "x", 1, 0), EPIPE);
    CHECK_EQ(recv(pair.server, &byte, 1, 0), 0);
    CHECK_EQ(send(pair.server, "y", 1, 0), 1);
    CHECK_EQ(shutdown(pair.server, SHUT_WR), 0);
    CHECK_EQ(recv(pair.client, &byte, 1, 0), 1);
    CHECK_EQ(recv(pair.client, &byte, 1, 0), 0);
    CHECK_EQ(get_number(pair.client, SOL_SOCKET, SO_ERROR), 0);
    CHECK_EQ(get_number(pair.server, SOL_SOCKET, SO_ERROR), 0);
    CHECK_FAILS(shutdown(pair.client, 3), EINVAL);
    close_pair(pair);
}

TEST(shutdown_ends_a_blocked_receive)
{
    struct pair pair = open_pair();
    struct job receiver;

    job_start_blocked(&receiver, job_receive_byte, pair.server, 0);
    CHECK_EQ(shutdown(pair.server, SHUT_RD), 0);
    CHECK_EQ(job_finish(&receiver), 0);
    close_pair(pair);
}

TEST(reset_is_reported_once_after_the_data)
{
    struct pair pair = open_pair();
    char byte;

    CHECK_EQ(send(pair.client, "x", 1, 0), 1);
    close_abruptly(pair.client);
    CHECK_EQ(recv(pair.server, &byte, 1, 0), 1);
    CHECK_FAILS(recv(pair.server, &byte, 1, 0), ECONNRESET);
    CHECK_EQ(recv(pair.server, &byte, 1, 0), 0);
    CHECK_FAILS(send(pair.server, "x", 1, 0), EPIPE);
    close(pair.server);
}

/* The reset comes just when a large receive has used up one call to the server. */
static long job_send_one_call_and_reset(struct job *job)
{
    static char bytes[IPC_PAYLOAD_BYTES];
    int owed = 0;

    long sent = send(job->fd, bytes, sizeof(bytes), 0);
    while (ioctl(job->fd, TIOCOUTQ, &owed) == 0 && owed)
        usleep(10000);
    close_abruptly(job->fd);
    return sent;
}

TEST(a_large_receive_leaves_a_reset_for_the_next)
{
    static char bytes[2 * IPC_PAYLOAD_BYTES];
    struct pair pair = open_pair();
    struct job sender;

    job_start(&sender, job_send_one_call_and_reset, pair.client, 0);
    CHECK_EQ(recv(pair.server, bytes, sizeof(bytes), MSG_WAITALL), IPC_PAYLOAD_BYTES);
    CHECK_FAILS(recv(pair.server, bytes, 1, 0), ECONNRESET);
    CHECK_EQ(job_finish(&sender), IPC_PAYLOAD_BYTES);
    close(pair.server);
}

TEST(close_with_unread_data_resets_a_blocked_sender)
{
    struct pair pair = open_pair();
    struct job sender;

    fill_up(pair.client);
    job_start_blocked(&sender, job_send_pattern, pair.client, 1 << 20);
    close(pair.server);
    CHECK_FAILS(job_finish(&sender), ECONNRESET);
    close(pair.client);
}

TEST(writing_to_a_closed_peer_breaks_the_pipe)
{
    struct pair pair = open_pair();

    close(pair.server);
    CHECK_EQ(send(pair.client, "x", 1, 0), 1);
    CHECK_FAILS(send(pair.client, "x", 1, 0), EPIPE);
    close(pair.client);
}

TEST(a_duplicate_keeps_the_connection_open)
{
    struct pair pair = open_pair();
    int copy = dup(pair.client);
    char byte;

    close(pair.client);
    CHECK_EQ(write(copy, "x", 1), 1);
    close(copy);
    CHECK_EQ(recv(pair.server, &byte, 1, 0), 1);
    CHECK_EQ(recv(pair.server, &byte, 1, 0), 0);
    close(pair.server);
}

/* The socket server lets any send receive on behalf of a blocked reader. */
TEST(a_blocked_reader_gets_only_its_own_bytes_and_no_more_than_it_asked_for)
{
    struct pair own = open_pair();
    struct pair other = open_pair();
    struct job reader;
    char rest[8];

    job_start_blocked(&reader, job_receive_byte, own.server, 0);
    CHECK_EQ(send(other.client, "xyz", 3, 0), 3);
    CHECK_EQ(send(own.client, "ab", 2, 0), 2);
    CHECK_EQ(send(own.client, "c", 1, 0), 1);
    CHECK_EQ(job_finish(&reader), 'a');
    CHECK(recv(own.server, rest, sizeof(rest), 0) == 2 && memcmp(rest, "bc", 2) == 0);
    CHECK(recv(other.server, rest, sizeof(rest), 0) == 3 && memcmp(rest, "xyz", 3) == 0);
    CHECK_EQ(events_now(own.server), POLLOUT);
    close_pair(own);
    close_pair(other);
}
