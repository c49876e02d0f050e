#include <limits.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <chcore/process.h>
#include <chcore/proto/pipe.h>

#include "support.h"

#define STREAM_BYTES (1 << 20)

static int events_now(int fd)
{
    struct pollfd entry = {.fd = fd, .events = POLLIN | POLLOUT};

    CHECK(poll(&entry, 1, 0) >= 0);
    return entry.revents;
}

TEST(bytes_come_before_the_end_of_file)
{
    struct stat status;
    int ends[2], pending = 0;

    REQUIRE(pipe(ends) == 0);
    CHECK_EQ(write(ends[1], "abc", 3), 3);
    CHECK(fstat(ends[0], &status) == 0 && S_ISFIFO(status.st_mode));
    CHECK(ioctl(ends[0], FIONREAD, &pending) == 0 && pending == 3);
    CHECK_FAILS(lseek(ends[0], 0, SEEK_SET), ESPIPE);
    CHECK_FAILS(write(ends[0], "x", 1), EBADF);
    CHECK(!isatty(ends[0]));
    close(ends[1]);
    CHECK_EQ(events_now(ends[0]), POLLIN | POLLHUP);
    CHECK_STR(drain(ends[0]), "abc");
}

TEST(a_nonblocking_pipe_fills_and_empties)
{
    static char bytes[2 * PIPE_CAPACITY];
    int ends[2];

    REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
    CHECK_FAILS(read(ends[0], bytes, 1), EAGAIN);
    CHECK(events_now(ends[0]) == 0 && events_now(ends[1]) == POLLOUT);
    CHECK_EQ(write(ends[1], bytes, sizeof(bytes)), PIPE_CAPACITY);
    CHECK_EQ(read(ends[0], bytes, 10), 10);
    CHECK_EQ(events_now(ends[1]), 0);
    CHECK_FAILS(write(ends[1], bytes, 11), EAGAIN);
    CHECK_EQ(read(ends[0], bytes, sizeof(bytes)), PIPE_CAPACITY - 10);
    close(ends[0]);
    CHECK_EQ(events_now(ends[1]), POLLOUT | POLLERR);
    close(ends[1]);
    CHECK_FAILS(pipe2(ends, O_APPEND), EINVAL);
}

static char stream_byte(size_t at)
{
    return (char)(at * 2654435761U >> 16);
}

static void *write_stream(void *fd)
{
    static char bytes[STREAM_BYTES];

    for (size_t at = 0; at < sizeof(bytes); at++)
        bytes[at] = stream_byte(at);
    CHECK_EQ(write(*(int *)fd, bytes, sizeof(bytes)), sizeof(bytes));
    close(*(int *)fd);
    return NULL;
}

TEST(a_stream_survives_migrations_of_the_server)
{
    static char bytes[20011];
    size_t at = 0, wrong = 0;
    ssize_t count;
    pthread_t writer;
    int ends[2];

    REQUIRE(pipe(ends) == 0 && pthread_create(&writer, NULL, write_stream, &ends[1]) == 0);
    for (int turn = 0; (count = read(ends[0], bytes, sizeof(bytes))) > 0; turn++) {
        for (ssize_t i = 0; i < count; i++)
            wrong += bytes[i] != stream_byte(at++);
        CHECK(process_migrate(PIPE_SERVER, turn % 2 ? PLACEMENT_USER : PLACEMENT_KERNEL, NULL,
                              NULL) >= 0);
    }
    CHECK(at == STREAM_BYTES && wrong == 0);
    pthread_join(writer, NULL);
    close(ends[0]);
}

TEST(small_writes_of_two_processes_do_not_mix)
{
    char record[PIPE_BUF - 1];
    int ends[2], records = 0;

    REQUIRE(pipe2(ends, O_CLOEXEC) == 0);
    pid_t first = start_role_with("records", ends[1], STDOUT_FILENO);
    pid_t second = start_role_with("records", ends[1], STDOUT_FILENO);
    FILE *input = fdopen(ends[0], "r");
    close(ends[1]);
    while (fread(record, sizeof(record), 1, input) == 1)
        records += memcmp(record, record + 1, sizeof(record) - 1) == 0;
    CHECK_EQ(records, 2 * RECORD_COUNT);
    CHECK(status_of(first) == 0 && status_of(second) == 0);
    fclose(input);
}

TEST(a_writer_that_dies_ends_the_file)
{
    int ends[2];

    REQUIRE(pipe2(ends, O_CLOEXEC) == 0);
    pid_t crasher = start_role_with("crash", ends[1], STDOUT_FILENO);
    pid_t sleeper = start_role_with("hang", ends[1], STDOUT_FILENO);
    close(ends[1]);
    CHECK_EQ(status_of(crasher), 128 + SIGILL);
    CHECK_EQ(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, 20), 0);
    kill(sleeper, SIGKILL);
    CHECK_STR(drain(ends[0]), "");
    CHECK_EQ(status_of(sleeper), 128 + SIGKILL);
}

static void *kill_soon(void *pid)
{
    usleep(30000);
    kill(*(pid_t *)pid, SIGKILL);
    return NULL;
}

TEST(a_reader_that_dies_fails_a_blocked_write)
{
    static char bytes[PIPE_CAPACITY];
    pthread_t killer;
    int ends[2];

    REQUIRE(pipe2(ends, O_CLOEXEC) == 0);
    pid_t reader = start_role_with("hang", ends[0], STDIN_FILENO);
    close(ends[0]);
    CHECK_EQ(write(ends[1], bytes, sizeof(bytes)), sizeof(bytes));
    signal(SIGPIPE, SIG_IGN);
    REQUIRE(pthread_create(&killer, NULL, kill_soon, &reader) == 0);
    CHECK_FAILS(write(ends[1], bytes, 1), EPIPE);
    signal(SIGPIPE, SIG_DFL);
    pthread_join(killer, NULL);
    CHECK_EQ(status_of(reader), 128 + SIGKILL);
    close(ends[1]);
}

TEST(a_broken_pipe_ends_its_writer)
{
    int ends[2];

    REQUIRE(pipe2(ends, O_CLOEXEC) == 0);
    pid_t writer = start_role_with("flood", ends[1], STDOUT_FILENO);
    close(ends[0]);
    close(ends[1]);
    CHECK_EQ(status_of(writer), 128 + SIGPIPE);
}

static void *write_soon(void *fd)
{
    usleep(20000);
    CHECK_EQ(write(*(int *)fd, "x", 1), 1);
    return NULL;
}

TEST(poll_wakes_alone_and_among_other_kinds)
{
    struct pollfd fds[2] = {{.events = POLLIN}, {socket(AF_INET, SOCK_DGRAM, 0), POLLIN, 0}};
    pthread_t writer;
    int ends[2];
    char byte;

    REQUIRE(pipe(ends) == 0 && fds[1].fd >= 0);
    fds[0].fd = ends[0];
    for (nfds_t count = 1; count <= 2; count++) {
        REQUIRE(pthread_create(&writer, NULL, write_soon, &ends[1]) == 0);
        CHECK_EQ(poll(fds, count, -1), 1);
        CHECK(fds[0].revents == POLLIN && fds[1].revents == 0 && read(ends[0], &byte, 1) == 1);
        pthread_join(writer, NULL);
    }
    close(fds[1].fd);
    close(ends[0]);
    close(ends[1]);
}

TEST(a_client_has_a_limit_and_gets_it_back)
{
    static int ends[PIPE_HANDLES_PER_CLIENT + 2];

    for (int round = 0; round < 2; round++) {
        int count = 0;
        while (count <= PIPE_HANDLES_PER_CLIENT && pipe(ends + count) == 0)
            count += 2;
        CHECK(count == PIPE_HANDLES_PER_CLIENT && errno == EMFILE);
        while (count)
            close(ends[--count]);
    }
}
