/*
 * Readers that take minutes. Run it with --icount, where idle time passes at once.
 * tests/unit/streams has many more such cases, without the kernel and libc.
 */
#include "../net/helpers.h"

#define ROUND_TRIPS 100

/* Gives how many bytes of the pattern came before a clean end. */
static size_t read_slowly(int fd, size_t piece, unsigned pause_ms)
{
    static unsigned char bytes[65536];
    size_t total = 0;
    ssize_t got;

    while ((got = read(fd, bytes, piece)) > 0 && CHECK(pattern_matches(bytes, got, total))) {
        total += (size_t)got;
        poll(NULL, 0, (int)pause_ms);
    }
    CHECK_EQ(got, 0);
    return total;
}

TEST(a_slow_reader_gets_every_byte_before_the_end)
{
    for (size_t size = 100000; size < 150000; size += 7919) {
        struct pair pair = open_pair();
        struct job writer;

        job_start(&writer, job_send_pattern, pair.client, size);
        CHECK_EQ(read_slowly(pair.server, 7000, 700), size);
        job_finish(&writer);
        close_pair(pair);
    }
}

TEST(a_client_that_has_shut_its_writing_may_read_minutes_later)
{
    struct pair pair = open_pair();

    CHECK_EQ(shutdown(pair.client, SHUT_WR), 0);
    size_t sent = fill_up(pair.server);
    close(pair.server);
    sleep(200);
    CHECK_EQ(read_slowly(pair.client, 65536, 0), sent);
    close(pair.client);
}

static uint64_t time_round_trips(struct pair pair)
{
    uint64_t start = clock_now();
    char byte = 0;

    for (int i = 0; i < ROUND_TRIPS; i++) {
        CHECK(write(pair.client, &byte, 1) == 1 && read(pair.server, &byte, 1) == 1);
        CHECK(write(pair.server, &byte, 1) == 1 && read(pair.client, &byte, 1) == 1);
    }
    return clock_now() - start;
}

TEST(a_connection_that_is_full_both_ways_costs_others_nothing)
{
    struct pair full = open_pair(), other = open_pair();

    time_round_trips(other);
    uint64_t before = time_round_trips(other);
    size_t to_server = fill_up(full.client), to_client = fill_up(full.server);
    sleep(5);
    CHECK(time_round_trips(other) < 2 * before);

    CHECK(shutdown(full.client, SHUT_WR) == 0 && shutdown(full.server, SHUT_WR) == 0);
    CHECK_EQ(read_slowly(full.server, 65536, 0), to_server);
    CHECK_EQ(read_slowly(full.client, 65536, 0), to_client);
    close_pair(full);
    close_pair(other);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
