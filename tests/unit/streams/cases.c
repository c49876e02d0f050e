/* One case for each way in which a stream could lose bytes, stall, or keep the stack busy. */
#include "cases.h"

#include <lwip/tcp.h>

#include "client.h"
#include "memory.h"
#include "servers/tcpip/remnant.h"

/* Defines a case that runs on loopback and on the wire. Its body has `a` and `b`, connected. */
#define TEST_PAIR(name)                             \
    static void name(struct end *a, struct end *b); \
    TEST(name##_on_loopback)                        \
    {                                               \
        run_on_pair(LOOPBACK_HOST, name);           \
    }                                               \
    TEST(name##_on_the_wire)                        \
    {                                               \
        run_on_pair(MIRROR_HOST, name);             \
    }                                               \
    static void name(struct end *a, struct end *b)

static void run_on_pair(uint32_t host, void (*body)(struct end *a, struct end *b))
{
    struct end a, b;

    REQUIRE(connect_ends(host, &a, &b) == 0);
    body(&a, &b);
    close_end(&a);
    close_end(&b);
    check_that_all_comes_to_rest();
}

static void check_whole(struct end *reader, const struct end *writer)
{
    CHECK_EQ(drain(reader), 0);
    CHECK_EQ(reader->received, writer->sent);
}

/* Each turn is two segments and no more, so each was predicted and acknowledged the last. */
static void converse(struct end *a, struct end *b)
{
    static const size_t sizes[] = {1, 15, 16, 17, 64, 65, 512, 513, 1200, 4000};

    pause_for(SECONDS(10));
    for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++) {
        struct wire_counts before = wire_counts;
        CHECK_EQ(send_pattern(a, sizes[i], 0), sizes[i]);
        CHECK_EQ(receive_pattern(b, CALL_BYTES, SOCKET_DONT_WAIT), sizes[i]);
        CHECK_EQ(get_option(b, NET_OWED_BYTES), 0);
        CHECK_EQ(send_pattern(b, sizes[i], 0), sizes[i]);
        CHECK_EQ(receive_pattern(a, CALL_BYTES, SOCKET_DONT_WAIT), sizes[i]);
        CHECK_EQ(get_option(a, NET_OWED_BYTES), 0);
        CHECK_EQ(wire_counts.predicted - before.predicted, 2);
        CHECK_EQ(wire_counts.segments - before.segments, 2);
    }
}

static void catch_up(struct end *reader, const struct end *writer)
{
    size_t left = writer->sent - reader->received;

    while (left && receive_pattern(reader, left < CALL_BYTES ? left : CALL_BYTES, 0) > 0)
        left = writer->sent - reader->received;
    CHECK_EQ(left, 0);
}

static void mix_segments(struct end *a, struct end *b)
{
    converse(a, b);

    /* One is lost. The next comes out of order, and the peer's acknowledges neither. */
    wire_faults.lost_percent = 100;
    CHECK_EQ(send_pattern(a, 100, 0), 100);
    wire_faults.lost_percent = 0;
    CHECK_EQ(send_pattern(a, 200, 0), 200);
    CHECK_EQ(send_pattern(b, 300, 0), 300);
    CHECK_EQ(get_option(a, NET_OWED_BYTES), 300);
    CHECK_EQ(receive_pattern(b, 1, SOCKET_DONT_WAIT), -EAGAIN);
    catch_up(b, a);
    catch_up(a, b);
    converse(a, b);

    /* Small ones shut the window, and then wait in lwIP's queue. */
    while (send_pattern(a, 700, SOCKET_DONT_WAIT) > 0)
        continue;
    CHECK(get_option(b, NET_READABLE_BYTES) <= NET_STREAM_BUFFER_BYTES);
    CHECK_EQ(send_pattern(b, 50, 0), 50);
    pause_for(MINUTES(1));
    catch_up(b, a);
    catch_up(a, b);
    converse(a, b);

    /* The end overtakes one that is lost, and the other direction goes on. */
    wire_faults.lost_percent = 100;
    CHECK_EQ(send_pattern(a, 100, 0), 100);
    wire_faults.lost_percent = 0;
    CHECK_EQ(shut_writing(a), 0);
    check_whole(b, a);
    CHECK_EQ(send_pattern(b, 100, 0), 100);
    CHECK_EQ(shut_writing(b), 0);
    check_whole(a, b);
}

TEST(predicted_segments_mix_with_losses_shut_windows_and_ends)
{
    run_on_pair(LOOPBACK_HOST, mix_segments);
}

TEST_PAIR(a_slow_reader_gets_the_last_bytes)
{
    CHECK_EQ(send_pattern(a, 60000, 0), 60000);
    pause_for(SECONDS(1));
    CHECK_EQ(send_pattern(a, 5000, 0), 5000);
    close_end(a);
    do
        pause_for(SECONDS(3));
    while (receive_pattern(b, 7000, 0) > 0);
    check_whole(b, a);
}

TEST_PAIR(a_reader_that_has_shut_its_writing_may_stall_for_hours)
{
    CHECK_EQ(shut_writing(b), 0);
    check_whole(a, b);
    fill_up(a);
    close_end(a);
    pause_for(MINUTES(300));
    check_whole(b, a);
}

TEST_PAIR(the_end_waits_for_a_window_that_the_last_byte_has_shut)
{
    CHECK_EQ(send_pattern(a, NET_STREAM_BUFFER_BYTES, 0), NET_STREAM_BUFFER_BYTES);
    close_end(a);
    pause_for(MINUTES(300));
    check_whole(b, a);
}

TEST_PAIR(two_shut_windows_are_quiet)
{
    fill_up(a);
    fill_up(b);
    pause_for(MINUTES(2));
    uint64_t before = wire_counts.segments;
    pause_for(MINUTES(1));
    CHECK(wire_counts.segments - before <= 8); /* a probe or two each way, and their answers */
    shut_writing(a);
    shut_writing(b);
    check_whole(a, b);
    check_whole(b, a);
}

TEST_PAIR(a_reset_gets_through_a_shut_window)
{
    fill_up(a);
    pause_for(MINUTES(2));
    reset_end(a);
    pause_for(SECONDS(1));
    CHECK_EQ(get_option(b, NET_PENDING_ERROR), ECONNRESET);
}

TEST_PAIR(the_reader_hears_of_a_reset_that_the_writer_heard_of_first)
{
    fill_up(a);
    reset_end(a);
    pause_for(MINUTES(2));
    CHECK_EQ(send_pattern(b, 1, 0), -ECONNRESET);
    CHECK_EQ(drain(b), -ECONNRESET);
    CHECK_EQ(drain(b), 0);
}

TEST_PAIR(a_reset_is_left_for_the_next_call_by_one_that_has_bytes_to_give)
{
    CHECK_EQ(send_pattern(a, 10, 0), 10);
    pause_for(SECONDS(1));
    reset_end(a);
    pause_for(SECONDS(1));
    CHECK_EQ(send_pattern(b, 1, 0), -ECONNRESET);
    CHECK_EQ(receive_pattern(b, 20, SOCKET_WAIT_ALL), 10);
    CHECK_EQ(receive_pattern(b, 20, SOCKET_WAIT_ALL | SOCKET_CONTINUE), 0);
    CHECK_EQ(drain(b), -ECONNRESET);
}

/* The peer offers a wide window, takes part of a segment, and then has room for less than that. */
static void shrink_the_window_within_a_segment(struct end *a, struct end *b)
{
    CHECK_EQ(send_pattern(a, NET_STREAM_BUFFER_BYTES - 2000, 0), NET_STREAM_BUFFER_BYTES - 2000);
    pause_for(SECONDS(5));
    wire_faults = (struct wire_faults){.boast_percent = 100};
    CHECK_EQ(send_pattern(a, 1000, 0), 1000);
    pause_for(SECONDS(1));
    wire_faults = (struct wire_faults){.cut_percent = 100};
    CHECK_EQ(send_pattern(a, 1460, 0), 1460);
    wire_faults = (struct wire_faults){0};
    pause_for(MINUTES(1));
    shut_writing(a);
    check_whole(b, a);
}

TEST(a_segment_that_was_partly_taken_is_finished)
{
    for (int i = 0; i < 20 && !test_state.failed; i++) /* the place of the cut is random */
        run_on_pair(MIRROR_HOST, shrink_the_window_within_a_segment);
}

TEST(keep_alive_finds_a_lost_peer_after_a_half_close)
{
    struct end a, b;

    REQUIRE(connect_ends(MIRROR_HOST, &a, &b) == 0);
    set_option(&a, NET_KEEP_ALIVE, 1);
    shut_writing(&a);
    pause_for(SECONDS(1));
    wire_faults.lost_percent = 100;
    reset_end(&b);
    pause_for(MINUTES(150));
    CHECK_EQ(receive_pattern(&a, 1, SOCKET_DONT_WAIT), -ETIMEDOUT);
    close_end(&a);
    check_that_all_comes_to_rest();
}

static void receive_twenty(void *end)
{
    receive_pattern(end, 20, SOCKET_WAIT_ALL);
}

/* On loopback the send takes the bytes for the blocked receive, which has not run again yet. */
static struct thread *serve_a_blocked_reader(struct end *writer, struct end *reader)
{
    struct thread *thread = thread_start(receive_twenty, reader);

    pause_for(SECONDS(1));
    CHECK_EQ(send_pattern(writer, 10, 0), 10);
    CHECK_EQ(get_option(reader, NET_READABLE_BYTES), 0);
    return thread;
}

static void cancel_a_served_reader(struct end *a, struct end *b)
{
    struct thread *reader = serve_a_blocked_reader(a, b);

    thread_cancel(reader);
    thread_join(reader, DEADLINE_NEVER);
    CHECK_EQ(b->received, 10);
}

TEST(a_cancelled_receive_gives_the_bytes_taken_for_it)
{
    run_on_pair(LOOPBACK_HOST, cancel_a_served_reader);
}

/* The new connection takes the closed socket's place, and its bytes are not that reader's. */
static void close_under_a_served_reader(struct end *a, struct end *b)
{
    struct thread *reader = serve_a_blocked_reader(a, b);
    struct end c, d;

    close_end(b);
    CHECK_EQ(connect_ends(LOOPBACK_HOST, &c, &d), 0);
    CHECK_EQ(send_pattern(&d, 10, 0), 10);
    thread_join(reader, DEADLINE_NEVER);
    CHECK_EQ(b->received, 10);
    close_end(&d);
    check_whole(&c, &d);
    close_end(&c);
}

TEST(a_receive_gives_the_bytes_taken_for_it_before_its_socket_was_closed)
{
    run_on_pair(LOOPBACK_HOST, close_under_a_served_reader);
}

TEST_PAIR(a_shortage_of_memory_refuses_new_connections_and_spares_closing_ones)
{
    struct end c, d;

    shut_writing(b);
    fill_up(a);
    close_end(a);
    failing_size = sizeof(struct tcp_pcb);
    CHECK_EQ(connect_ends(LOOPBACK_HOST, &c, &d), -ENOBUFS);
    failing_size = 0;
    check_whole(b, a);
}

#define CROWD (REMNANTS_MAX + 100)

static struct end writers[CROWD], readers[CROWD];

static void connect_crowd(void)
{
    for (size_t i = 0; i < CROWD; i++)
        REQUIRE(connect_ends(MIRROR_HOST, &writers[i], &readers[i]) == 0);
}

static void disperse_crowd(void)
{
    for (size_t i = 0; i < CROWD; i++)
        close_end(&readers[i]);
    check_that_all_comes_to_rest();
}

/* None of these bytes arrives before the wire is mended. */
static void close_crowd_with_bytes_owed(void)
{
    connect_crowd();
    wire_faults.lost_percent = 100;
    for (size_t i = 0; i < CROWD; i++) {
        CHECK_EQ(send_pattern(&writers[i], 100, 0), 100);
        close_end(&writers[i]);
    }
}

TEST(too_many_closing_connections_hold_new_ones_back_and_lose_nothing)
{
    struct end a, b;

    close_crowd_with_bytes_owed();
    pause_for(SECONDS(30));
    wire_faults.lost_percent = 0;
    REQUIRE(connect_ends(MIRROR_HOST, &a, &b) == -ENOBUFS);
    for (size_t i = 0; i < CROWD; i++)
        check_whole(&readers[i], &writers[i]);
    pause_for(SECONDS(1));
    CHECK_EQ(connect_ends(MIRROR_HOST, &a, &b), 0);
    close_end(&a);
    close_end(&b);
    disperse_crowd();
}

TEST(closing_connections_that_have_stalled_do_not_hold_new_ones_back_for_ever)
{
    struct end a, b;

    close_crowd_with_bytes_owed();
    pause_for(SECONDS(REMNANT_PATIENCE_SECONDS + 2));
    wire_faults.lost_percent = 0;
    CHECK_EQ(connect_ends(MIRROR_HOST, &a, &b), 0);
    close_end(&a);
    close_end(&b);
    disperse_crowd();
}
