/* Unix-domain sockets. */
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "support.h"

#define PATH "/tmp/events.sock"

static const struct sockaddr_un named = {AF_UNIX, PATH};
#define NAMED (const struct sockaddr *)&named, sizeof(named)

static struct pair local_pair(int type)
{
    int fds[2] = {-1, -1};

    CHECK_EQ(socketpair(AF_UNIX, type, 0, fds), 0);
    return (struct pair){fds[0], fds[1]};
}

static int bound_socket(int type)
{
    int fd = socket(AF_UNIX, type, 0);

    unlink(PATH);
    CHECK_EQ(bind(fd, NAMED), 0);
    return fd;
}

TEST(a_pair_carries_a_long_stream)
{
    struct pair pair = local_pair(SOCK_STREAM);
    struct job sender;

    job_start(&sender, job_send_pattern, pair.client, 1 << 20);
    CHECK_EQ(job_receive_pattern(&(struct job){.fd = pair.server}), 1 << 20);
    CHECK(job_finish(&sender) >= 0);
    close_pair(pair);
}

TEST(a_stream_joins_its_writes)
{
    struct pair pair = local_pair(SOCK_STREAM | SOCK_NONBLOCK);
    char text[8] = {0};
    int pending = 0;

    CHECK_FAILS(read(pair.server, text, 1), EAGAIN);
    CHECK(write(pair.client, "ab", 2) == 2 && send(pair.client, "cd", 2, 0) == 2);
    CHECK(ioctl(pair.server, FIONREAD, &pending) == 0 && pending == 4);
    CHECK_EQ(recv(pair.server, text, 3, MSG_PEEK), 3);
    CHECK_EQ(read(pair.server, text, 1), 1);
    CHECK_EQ(read(pair.server, text + 1, sizeof(text) - 1), 3);
    CHECK_STR(text, "abcd");
    CHECK_EQ(get_number(pair.server, SOL_SOCKET, SO_TYPE), SOCK_STREAM);
    close_pair(pair);
}

static volatile sig_atomic_t caught;

static void count_signal(int number __unused)
{
    caught++;
}

TEST(a_peer_that_closes_ends_the_stream)
{
    struct pair pair = local_pair(SOCK_STREAM);
    char byte;

    CHECK(write(pair.client, "a", 1) == 1 && write(pair.server, "unread", 6) == 6);
    close(pair.client);
    CHECK_EQ(events_now(pair.server), POLLIN | POLLOUT | POLLERR | POLLHUP);
    CHECK_EQ(read(pair.server, &byte, 1), 1);
    CHECK_FAILS(read(pair.server, &byte, 1), ECONNRESET);
    CHECK_EQ(read(pair.server, &byte, 1), 0);
    caught = 0;
    signal(SIGPIPE, count_signal);
    CHECK_FAILS(send(pair.server, "a", 1, MSG_NOSIGNAL), EPIPE);
    CHECK_FAILS(write(pair.server, "a", 1), EPIPE);
    signal(SIGPIPE, SIG_DFL);
    CHECK_EQ(caught, 1);
    close(pair.server);
}

TEST(messages_keep_their_bounds)
{
    static char large[0x10001];

    for (int type = SOCK_DGRAM; type <= SOCK_SEQPACKET; type += SOCK_SEQPACKET - SOCK_DGRAM) {
        struct pair pair = local_pair(type | SOCK_NONBLOCK);
        char text[8];

        CHECK(write(pair.client, "abc", 3) == 3 && write(pair.client, "", 0) == 0);
        CHECK_EQ(write(pair.client, "d", 1), 1);
        CHECK_EQ(recv(pair.server, text, 2, MSG_TRUNC), 3);
        CHECK_EQ(recv(pair.server, text, sizeof(text), 0), 0);
        CHECK(recv(pair.server, text, sizeof(text), 0) == 1 && *text == 'd');
        CHECK_FAILS(write(pair.client, large, sizeof(large)), EMSGSIZE);
        CHECK_EQ(write(pair.client, large, sizeof(large) - 1), sizeof(large) - 1);
        CHECK_FAILS(write(pair.client, large, sizeof(large) - 1), EAGAIN);
        CHECK_EQ(events_now(pair.client), 0);
        CHECK_EQ(read(pair.server, large, sizeof(large)), sizeof(large) - 1);
        CHECK_EQ(events_now(pair.client), POLLOUT);
        close_pair(pair);
    }
}

TEST(a_name_is_a_node_in_the_file_system)
{
    int listener = bound_socket(SOCK_STREAM);
    int client = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un other = {AF_UNIX, "/tmp/../tmp/moved.sock"};
    socklen_t length = sizeof(other);
    struct ucred peer;
    struct stat status;

    CHECK(stat(PATH, &status) == 0 && S_ISSOCK(status.st_mode));
    CHECK_FAILS(bind(client, NAMED), EADDRINUSE);
    CHECK_FAILS(connect(client, NAMED), ECONNREFUSED);
    CHECK_EQ(listen(listener, 1), 0);
    CHECK_EQ(rename(PATH, other.sun_path), 0);
    CHECK_FAILS(connect(client, NAMED), ENOENT);
    CHECK_EQ(connect(client, (struct sockaddr *)&other, length), 0);
    CHECK_FAILS(connect(client, (struct sockaddr *)&other, length), EISCONN);
    CHECK_EQ(unlink(other.sun_path), 0);

    int server = accept4(listener, (struct sockaddr *)&other, &length, SOCK_NONBLOCK);
    CHECK(length == sizeof(sa_family_t) && fcntl(server, F_GETFL) == (O_RDWR | O_NONBLOCK));
    length = sizeof(other);
    CHECK_EQ(getpeername(client, (struct sockaddr *)&other, &length), 0);
    CHECK(length == sizeof(sa_family_t) + sizeof(PATH) && strcmp(other.sun_path, PATH) == 0);
    length = sizeof(peer);
    CHECK(getsockopt(server, SOL_SOCKET, SO_PEERCRED, &peer, &length) == 0 && peer.pid == getpid());
    close_pair((struct pair){client, server});
    close(listener);
}

static long job_connect(struct job *job)
{
    return connect(job->fd, NAMED);
}

TEST(a_full_backlog_makes_a_client_wait)
{
    int listener = bound_socket(SOCK_STREAM);
    int first = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    int second = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    struct job job;
    char byte;

    CHECK(listen(listener, 0) == 0 && connect(first, NAMED) == 0);
    CHECK_FAILS(connect(second, NAMED), EAGAIN);
    fcntl(second, F_SETFL, 0);
    job_start_blocked(&job, job_connect, second, 0);
    close(accept(listener, NULL, NULL));
    CHECK_EQ(job_finish(&job), 0);
    close(listener);
    CHECK_EQ(read(first, &byte, 1), 0);
    CHECK_FAILS(read(second, &byte, 1), ECONNRESET);
    close_pair((struct pair){first, second});
    first = socket(AF_UNIX, SOCK_STREAM, 0);
    CHECK_FAILS(connect(first, NAMED), ECONNREFUSED);
    close(first);
}

TEST(a_connection_outlives_a_client_that_was_not_yet_accepted)
{
    int listener = bound_socket(SOCK_STREAM);
    char text[8] = {0};

    CHECK_EQ(listen(listener, 1), 0);
    CHECK_EQ(status_of(start_role("connect", listener)), 0);
    usleep(20000); /* for the server to hear of the death */
    int fd = accept(listener, NULL, NULL);
    CHECK_EQ(recv(fd, text, sizeof(text), MSG_WAITALL), 3);
    CHECK_STR(text, "bye");
    close_pair((struct pair){fd, listener});
}

TEST(a_datagram_names_its_sender)
{
    int server = bound_socket(SOCK_DGRAM);
    int client = socket(AF_UNIX, SOCK_DGRAM, 0);
    int stream = socket(AF_UNIX, SOCK_STREAM, 0);
    struct sockaddr_un from = {AF_UNIX, ""};
    socklen_t length = sizeof(from);
    char byte;

    CHECK_FAILS(connect(stream, NAMED), EPROTOTYPE);
    CHECK_FAILS(write(client, "a", 1), ENOTCONN);
    CHECK_EQ(bind(client, (struct sockaddr *)&from, sizeof(sa_family_t)), 0);
    CHECK_EQ(sendto(client, "a", 1, 0, NAMED), 1);
    CHECK_EQ(recvfrom(server, &byte, 1, 0, (struct sockaddr *)&from, &length), 1);
    CHECK(length == sizeof(sa_family_t) + 6 && from.sun_path[0] == '\0');
    CHECK_FAILS(bind(stream, (struct sockaddr *)&from, length), EADDRINUSE);
    CHECK_EQ(sendto(server, "b", 1, 0, (struct sockaddr *)&from, length), 1);
    CHECK(read(client, &byte, 1) == 1 && byte == 'b');
    set_timeout(client, SO_RCVTIMEO, 1);
    CHECK_FAILS(read(client, &byte, 1), EAGAIN);
    CHECK_EQ(connect(client, NAMED), 0);
    close(server);
    CHECK_FAILS(write(client, "a", 1), ECONNREFUSED);
    close_pair((struct pair){client, stream});
}

TEST(input_sends_sigio_to_the_owner)
{
    struct pair pair = local_pair(SOCK_STREAM);

    caught = 0;
    signal(SIGIO, count_signal);
    CHECK_EQ(ioctl(pair.server, FIOASYNC, &(int){1}), 0);
    CHECK_EQ(fcntl(pair.server, F_SETOWN, getpid()), 0);
    CHECK_EQ(fcntl(pair.server, F_GETOWN), getpid());
    CHECK(usleep(10000) == 0 && !caught);
    CHECK_EQ(write(pair.client, "a", 1), 1);
    for (int i = 0; i < PATIENCE_MS && !caught; i++)
        usleep(1000);
    CHECK_EQ(caught, 1);
    CHECK_EQ(ioctl(pair.server, FIOASYNC, &(int){0}), 0);
    CHECK(write(pair.client, "a", 1) == 1 && usleep(10000) == 0 && caught == 1);
    close_pair(pair);
}
