/* Binding, listening, connecting and accepting. */
#include "helpers.h"

static int open_stream(void)
{
    return socket(AF_INET, SOCK_STREAM, 0);
}

TEST(socket_refuses_what_does_not_exist)
{
    CHECK_FAILS(socket(AF_INET6, SOCK_STREAM, 0), EAFNOSUPPORT);
    CHECK_FAILS(socket(AF_INET, SOCK_STREAM, IPPROTO_UDP), EPROTONOSUPPORT);
    CHECK_FAILS(socket(AF_INET, 77, 0), EINVAL);
    CHECK_FAILS(listen(STDOUT_FILENO, 1), ENOTSOCK);
    CHECK_FAILS(listen(999, 1), EBADF);
}

TEST(calls_in_the_wrong_state)
{
    int fresh = open_stream();
    int listener = open_listener(1);
    struct pair pair = open_pair();
    struct sockaddr address;
    socklen_t length = sizeof(address);
    char byte;

    CHECK_FAILS(recv(fresh, &byte, 1, 0), ENOTCONN);
    CHECK_FAILS(send(fresh, "x", 1, 0), EPIPE);
    CHECK_FAILS(shutdown(fresh, SHUT_RDWR), ENOTCONN);
    CHECK_FAILS(getpeername(fresh, &address, &length), ENOTCONN);
    CHECK_FAILS(accept(fresh, NULL, NULL), EINVAL);
    CHECK_FAILS(recv(listener, &byte, 1, 0), ENOTCONN);
    CHECK_FAILS(send(listener, "x", 1, 0), EPIPE);
    CHECK_FAILS(connect_to(listener, 80), EISCONN);
    CHECK_FAILS(bind_to(listener, 0), EINVAL);
    CHECK_FAILS(connect_to(pair.client, 80), EISCONN);
    CHECK_FAILS(listen(pair.client, 1), EINVAL);
    CHECK_FAILS(send(pair.client, "x", 1, MSG_OOB), EOPNOTSUPP);
    close(fresh);
    close(listener);
    close_pair(pair);
}

TEST(bad_addresses)
{
    int fd = open_stream();
    struct sockaddr_in address = loopback_address(80);

    CHECK_FAILS(bind(fd, (struct sockaddr *)&address, 8), EINVAL);
    CHECK_FAILS(bind(fd, NULL, sizeof(address)), EFAULT);
    address.sin_addr.s_addr = inet_addr("127.0.0.2");
    CHECK_FAILS(bind(fd, (struct sockaddr *)&address, sizeof(address)), EADDRNOTAVAIL);
    CHECK_FAILS(connect(fd, (struct sockaddr *)&address, sizeof(address)), ENETUNREACH);
    address.sin_family = AF_INET6;
    CHECK_FAILS(connect(fd, (struct sockaddr *)&address, sizeof(address)), EAFNOSUPPORT);
    close(fd);
}

TEST(both_ends_know_their_names)
{
    int listener = open_listener(1);
    int client = open_stream();
    struct sockaddr_storage storage;
    struct sockaddr_in name;
    socklen_t length = sizeof(storage);

    CHECK_EQ(connect_to(client, port_of(listener)), 0);
    int server = accept4(listener, (struct sockaddr *)&storage, &length, SOCK_NONBLOCK);
    CHECK_EQ(length, sizeof(name));
    name = loopback_address(port_of(client));
    CHECK(!memcmp(&storage, &name, sizeof(name)));
    CHECK(fcntl(server, F_GETFL) & O_NONBLOCK);
    CHECK_EQ(port_of(server), port_of(listener));

    memset(&name, 0xee, sizeof(name));
    length = 4;
    CHECK_EQ(getpeername(client, (struct sockaddr *)&name, &length), 0);
    CHECK_EQ(length, sizeof(name));
    CHECK_EQ(ntohs(name.sin_port), port_of(listener));
    CHECK_EQ(name.sin_addr.s_addr, 0xeeeeeeee);
    close_pair((struct pair){client, server});
    close(listener);
}

TEST(a_refused_socket_can_try_again)
{
    int listener = open_listener(1);
    int fd = open_stream();

    CHECK_FAILS(connect_to(fd, CLOSED_PORT), ECONNREFUSED);
    CHECK_EQ(connect_to(fd, port_of(listener)), 0);
    close(fd);
    close(listener);
}

TEST(connect_without_blocking)
{
    int listener = open_listener(1);
    int good = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    int bad = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);

    CHECK_FAILS(connect_to(good, port_of(listener)), EINPROGRESS);
    CHECK_EQ(await_events(good, POLLOUT), POLLOUT);
    CHECK_EQ(get_number(good, SOL_SOCKET, SO_ERROR), 0);
    CHECK_FAILS(connect_to(bad, CLOSED_PORT), EINPROGRESS);
    CHECK_EQ(await_events(bad, POLLOUT), POLLOUT | POLLERR | POLLHUP);
    CHECK_EQ(get_number(bad, SOL_SOCKET, SO_ERROR), ECONNREFUSED);
    CHECK_EQ(get_number(bad, SOL_SOCKET, SO_ERROR), 0);
    close_pair((struct pair){good, bad});
    close(listener);
}

/* Nothing but the stack's timer sends the second SYN, so this also shows that its events arrive. */
TEST(a_full_backlog_delays_a_connection)
{
    int listener = open_listener(0);
    int first = open_stream();
    int second = open_stream();

    CHECK_EQ(connect_to(first, port_of(listener)), 0);
    set_timeout(second, SO_SNDTIMEO, 20);
    CHECK_FAILS(connect_to(second, port_of(listener)), EINPROGRESS);
    CHECK_FAILS(connect_to(second, port_of(listener)), EALREADY);
    CHECK_EQ(events_now(second), 0);
    close(accept(listener, NULL, NULL));
    CHECK_EQ(await_events(second, POLLOUT), POLLOUT);
    CHECK_EQ(events_now(listener), POLLIN);
    close_pair((struct pair){first, second});
    close(listener);
}

TEST(closing_a_listener_resets_its_queue)
{
    int listener = open_listener(4);
    int fd = open_stream();
    char byte;

    CHECK_EQ(connect_to(fd, port_of(listener)), 0);
    close(listener);
    CHECK_FAILS(recv(fd, &byte, 1, 0), ECONNRESET);
    close(fd);
}

TEST(a_connection_reset_in_the_queue_is_skipped)
{
    int listener = open_listener(4);
    int fds[3];

    for (int i = 0; i < 3; i++) {
        fds[i] = open_stream();
        CHECK_EQ(connect_to(fds[i], port_of(listener)), 0);
        CHECK_EQ(send(fds[i], &"abc"[i], 1, 0), 1);
        if (i == 1)
            close_abruptly(fds[i]);
    }
    for (int i = 0; i < 3; i += 2) {
        int server = accept(listener, NULL, NULL);
        CHECK_EQ(job_receive_byte(&(struct job){.fd = server}), "abc"[i]);
        close_pair((struct pair){fds[i], server});
    }
    CHECK_EQ(events_now(listener), 0);
    close(listener);
}

TEST(shutdown_ends_a_blocked_accept)
{
    int listener = open_listener(1);
    struct job acceptor;

    job_start_blocked(&acceptor, job_accept, listener, 0);
    CHECK_EQ(shutdown(listener, SHUT_RDWR), 0);
    CHECK_FAILS(job_finish(&acceptor), EINVAL);
    close(listener);
}

TEST(reuse_address_cannot_take_a_port_in_use)
{
    int listener = open_stream();
    int rival = open_stream();
    int client = open_stream();

    set_number(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    CHECK_EQ(listen(listener, 1), 0);
    uint16_t port = port_of(listener);
    CHECK_FAILS(bind_to(rival, port), EADDRINUSE);
    set_number(rival, SOL_SOCKET, SO_REUSEADDR, 1);
    CHECK_FAILS(bind_to(rival, port), EADDRINUSE);

    /* A server that restarts gets its port back while an old connection is still up. */
    CHECK_EQ(connect_to(client, port), 0);
    int server = accept(listener, NULL, NULL);
    close(listener);
    CHECK_EQ(bind_to(rival, port), 0);
    CHECK_EQ(listen(rival, 1), 0);
    close(rival);
    close_pair((struct pair){client, server});
}

TEST(the_same_ports_serve_again_at_once)
{
    int listener = open_listener(1);

    for (int i = 0; i < 6; i++) {
        int client = open_stream();
        CHECK_EQ(bind_to(client, 4321), 0);
        REQUIRE(connect_to(client, port_of(listener)) == 0);
        int server = accept(listener, NULL, NULL);
        close_pair(i % 2 ? (struct pair){client, server} : (struct pair){server, client});
    }
    close(listener);
}
