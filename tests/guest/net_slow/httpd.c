/* Slow clients of httpd, which allows 30 s for progress. test_net.py supplies the files. */
#include "../net/helpers.h"

#define SHORT_BYTES 100000 /* of /short, which the two sockets' buffers can hold */
#define LONG_BYTES 200000  /* of /long. Both are all dots, and a head has one, in "HTTP/1.1". */

static int ask(const char *request)
{
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    CHECK_EQ(connect_to(fd, 80), 0);
    CHECK_EQ(write(fd, request, strlen(request)), strlen(request));
    return fd;
}

/* Reads `piece` bytes a second, sending a stray line ending each time if `chatters`. */
static size_t count_body(int fd, size_t piece, bool chatters)
{
    static char bytes[65536];
    size_t dots = 0;
    ssize_t got;

    while ((got = read(fd, bytes, piece)) > 0) {
        for (ssize_t i = 0; i < got; i++)
            dots += bytes[i] == '.';
        sleep(1);
        if (chatters)
            send(fd, "\r\n", 2, MSG_NOSIGNAL);
    }
    CHECK_EQ(got, 0);
    close(fd);
    return dots - 1;
}

TEST(input_after_the_last_request_does_not_cost_the_reply)
{
    CHECK_EQ(count_body(ask("GET /short HTTP/1.0\r\n\r\n"), 1000, true), SHORT_BYTES);
}

TEST(input_after_the_idle_time_does_not_cost_the_reply)
{
    int fd = ask("GET /short HTTP/1.1\r\nHost: h\r\n\r\n");

    sleep(35);
    CHECK_EQ(write(fd, "\r\n", 2), 2);
    CHECK_EQ(count_body(fd, 65536, false), SHORT_BYTES);
}

TEST(a_reader_that_makes_slow_progress_is_not_dropped)
{
    CHECK_EQ(count_body(ask("GET /long HTTP/1.0\r\n\r\n"), 2000, false), LONG_BYTES);
}
