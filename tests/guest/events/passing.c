/* Descriptors that pass to another process, by inheritance or in a message. */
#include <chcore/fd.h>
#include <chcore/proto/socket.h>
#include <chcore/service.h>

#include "support.h"

/* Sends `fd` and closes it, so that only the message keeps it open. Gives what arrives. */
static int pass(int fd)
{
    int pair[2] = {-1, -1};

    CHECK_EQ(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair), 0);
    CHECK_EQ(send_descriptors(pair[0], &fd, 1), 1);
    close_pair((struct pair){fd, pair[0]});
    fd = receive_descriptor(pair[1]);
    close(pair[1]);
    CHECK_EQ(fcntl(fd, F_GETFD), FD_CLOEXEC);
    return fd;
}

static void check_reads(int fd, const char *expected)
{
    char text[8] = {0};

    CHECK_EQ(read(fd, text, strlen(expected) + !*expected), strlen(expected));
    CHECK_STR(text, expected);
}

TEST(children_share_a_listener_that_their_parent_has_closed)
{
    int listener = open_listener(4);
    uint16_t port = port_of(listener);

    pid_t child = start_role("greet", listener);
    close(listener);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    CHECK_EQ(connect_to(fd, port), 0);
    check_reads(fd, "hi");
    CHECK_EQ(status_of(child), 0);
    check_reads(fd, "");
    close(fd);
}

TEST(a_socket_outlives_a_child_that_held_it)
{
    int listener = open_listener(4);
    pid_t child = start_role("greet", listener);
    struct pair pair = {socket(AF_INET, SOCK_STREAM, 0), socket(AF_INET, SOCK_STREAM, 0)};

    CHECK_EQ(connect_to(pair.client, port_of(listener)), 0);
    CHECK_EQ(status_of(child), 0);
    check_reads(pair.client, "hi");
    check_reads(pair.client, "");
    CHECK_EQ(connect_to(pair.server, port_of(listener)), 0);
    CHECK_EQ(close(accept(listener, NULL, NULL)), 0);
    close_pair(pair);
    close(listener);
}

TEST(every_kind_passes_in_a_message)
{
    struct pair tcp = open_pair();
    int file = open("/tmp/passed", O_RDWR | O_CREAT | O_TRUNC, 0600);
    int boot = open("/etc/system.conf", O_RDONLY);
    int ends[2];
    eventfd_t value = 0;

    tcp.server = pass(tcp.server);
    CHECK_EQ(write(tcp.server, "tcp", 3), 3);
    check_reads(tcp.client, "tcp");
    close(tcp.server);
    check_reads(tcp.client, "");

    CHECK(write(file, "a file", 6) == 6 && lseek(file, 2, SEEK_SET) == 2);
    unlink("/tmp/passed");
    check_reads(file = pass(file), "file");
    CHECK_EQ(lseek(boot, 2, SEEK_SET), 2);
    check_reads(boot = pass(boot), "What");
    close_pair((struct pair){file, boot});

    for (int is_pipe = 0; is_pipe < 2; is_pipe++) {
        CHECK_EQ(is_pipe ? pipe(ends) : socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
        ends[1] = pass(ends[1]);
        CHECK_EQ(write(ends[1], "end", 3), 3);
        close(ends[1]);
        check_reads(ends[0], "end");
        check_reads(ends[0], "");
        close(ends[0]);
    }

    int counter = pass(eventfd(7, 0));
    int console = pass(open("/dev/console", O_RDWR));
    CHECK(eventfd_read(counter, &value) == 0 && value == 7 && isatty(console));
    close_pair((struct pair){counter, console});
    close(tcp.client);
}

TEST(a_descriptor_outlives_its_sender)
{
    int pair[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    CHECK_EQ(status_of(start_role("send_a_pipe", pair[0])), 0);
    usleep(20000); /* for the server to hear of the death */
    int fd = receive_descriptor(pair[1]);
    check_reads(fd, "left");
    check_reads(fd, "");
    close(fd);
    close_pair((struct pair){pair[0], pair[1]});
}

TEST(descriptors_that_nobody_takes_are_closed)
{
    struct pair tcp = open_pair();
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1}, .msg_iovlen = 1};
    int pair[2], ends[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 && pipe(ends) == 0);
    CHECK(send_descriptors(pair[0], &ends[1], 1) == 1 && close(ends[1]) == 0);
    CHECK(send_descriptors(pair[0], &tcp.server, 1) == 1 && close(tcp.server) == 0);
    CHECK(events_now(ends[0]) == 0 && events_now(tcp.client) == POLLOUT);
    CHECK(recvmsg(pair[1], &message, 0) == 1 && message.msg_flags == MSG_CTRUNC);
    CHECK_EQ(events_now(ends[0]), POLLHUP);
    close_pair((struct pair){pair[0], pair[1]});
    CHECK_EQ(events_now(tcp.client), POLLIN | POLLOUT);
    close_pair((struct pair){ends[0], tcp.client});
}

TEST(a_circle_of_sockets_goes_with_its_maker)
{
    int ends[2];

    REQUIRE(pipe(ends) == 0);
    CHECK_EQ(status_of(start_role("circle", ends[1])), 0);
    close(ends[1]);
    CHECK_EQ(await_events(ends[0], POLLIN), POLLHUP);
    close(ends[0]);
}

TEST(a_message_with_a_bad_descriptor_is_not_sent)
{
    static int many[254];
    int epoll = epoll_create1(0);
    int pair[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    CHECK_FAILS(send_descriptors(pair[0], (int[]){0, 999}, 2), EBADF);
    CHECK_FAILS(send_descriptors(pair[0], &epoll, 1), ENOTSUP);
    CHECK_FAILS(send_descriptors(pair[0], many, 254), EINVAL);
    CHECK_EQ(events_now(pair[1]), POLLOUT);
    close_pair((struct pair){pair[0], pair[1]});
    close(epoll);
}

TEST(a_socket_is_adopted_only_with_its_ticket)
{
    struct net_request request = {.argument = NET_DATAGRAM};
    struct socket_ticket ticket = {0};
    ipc_struct_t owner, stranger;

    REQUIRE(service_connect(&owner, SOCKET_SERVICE, 0) == 0);
    REQUIRE(service_connect(&stranger, SOCKET_SERVICE, 0) == 0);
    ticket.handle = request.handle = socket_call_open(&owner, &request, NULL, NULL);
    CHECK_EQ(socket_call_adopt(&stranger, &ticket, NULL, NULL), -EBADF);
    CHECK_EQ(socket_call_share(&stranger, &request, &ticket, NULL), -EBADF);
    CHECK_EQ(socket_call_share(&owner, &request, &ticket, NULL), 0);
    CHECK_EQ(socket_call_adopt(&stranger, &(struct socket_ticket){ticket.handle, ticket.secret + 2},
                               NULL, NULL),
             -EBADF);

    long own = socket_call_adopt(&stranger, &ticket, NULL, NULL);
    CHECK(own >= 0 && own != request.handle);
    CHECK_EQ(socket_call_close(&stranger, &request, NULL, NULL), -EBADF);
    CHECK_EQ(socket_call_close(&owner, &request, NULL, NULL), 0);
    CHECK_EQ(socket_call_adopt(&stranger, &ticket, NULL, NULL), -EBADF);
    ipc_close_connection(&owner);
    ipc_close_connection(&stranger);
}
