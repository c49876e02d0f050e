/* UDP. */
#include <chcore/proto/net.h>

#include "helpers.h"

static ssize_t send_to_port(int fd, const void *bytes, size_t size, uint16_t port)
{
    struct sockaddr_in address = loopback_address(port);
    return sendto(fd, bytes, size, 0, (struct sockaddr *)&address, sizeof(address));
}

TEST(datagrams_keep_their_bounds_and_sender)
{
    int receiver = open_datagram();
    int sender = socket(AF_INET, SOCK_DGRAM, 0);
    struct sockaddr_in from;
    socklen_t length = sizeof(from);
    char text[16] = "";

    CHECK_EQ(send_to_port(sender, "one", 3, port_of(receiver)), 3);
    CHECK_EQ(send_to_port(sender, "", 0, port_of(receiver)), 0);
    CHECK_EQ(send_to_port(sender, "three", 5, port_of(receiver)), 5);
    CHECK_EQ(recvfrom(receiver, text, sizeof(text), 0, (struct sockaddr *)&from, &length), 3);
    CHECK_STR(text, "one");
    CHECK_EQ(ntohs(from.sin_port), port_of(sender));
    CHECK_STR(inet_ntoa(from.sin_addr), "127.0.0.1");
    CHECK_EQ(recv(receiver, text, sizeof(text), 0), 0);
    CHECK_EQ(recv(receiver, NULL, 0, MSG_PEEK | MSG_TRUNC), 5);

    struct msghdr message = {.msg_iov = &(struct iovec){text, 2}, .msg_iovlen = 1};
    CHECK_EQ(recvmsg(receiver, &message, 0), 2);
    CHECK_EQ(message.msg_flags, MSG_TRUNC);
    CHECK_FAILS(recv(receiver, text, sizeof(text), MSG_DONTWAIT), EAGAIN);
    close_pair((struct pair){sender, receiver});
}

TEST(the_largest_datagram)
{
    static unsigned char bytes[200000];
    int fd = open_datagram();

    pattern_fill(bytes, sizeof(bytes), 0);
    CHECK_FAILS(send_to_port(fd, bytes, NET_DATAGRAM_MAX + 1, port_of(fd)), EMSGSIZE);
    CHECK_FAILS(send_to_port(fd, bytes, sizeof(bytes), port_of(fd)), EMSGSIZE);
    CHECK_EQ(send_to_port(fd, bytes, NET_DATAGRAM_MAX, port_of(fd)), NET_DATAGRAM_MAX);
    memset(bytes, 0, sizeof(bytes));
    CHECK_EQ(recv(fd, bytes, sizeof(bytes), MSG_DONTWAIT), NET_DATAGRAM_MAX);
    CHECK(pattern_matches(bytes, NET_DATAGRAM_MAX, 0));
    close(fd);
}

TEST(a_connected_datagram_socket_hears_only_its_peer)
{
    int fd = open_datagram();
    int peer = open_datagram();
    int stranger = open_datagram();
    struct job receiver;

    CHECK_FAILS(send(fd, "x", 1, 0), EDESTADDRREQ);
    CHECK_EQ(connect_to(fd, port_of(peer)), 0);
    job_start_blocked(&receiver, job_receive_byte, fd, 0);
    CHECK_EQ(send_to_port(stranger, "s", 1, port_of(fd)), 1);
    CHECK_EQ(send_to_port(peer, "p", 1, port_of(fd)), 1);
    CHECK_EQ(job_finish(&receiver), 'p');
    CHECK_EQ(write(fd, "w", 1), 1);
    CHECK_EQ(job_receive_byte(&(struct job){.fd = peer}), 'w');

    CHECK_EQ(connect(fd, &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr)), 0);
    CHECK_FAILS(send(fd, "x", 1, 0), EDESTADDRREQ);
    close_pair((struct pair){fd, peer});
    close(stranger);
}

TEST(a_datagram_to_a_closed_port_is_refused)
{
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    char byte;

    CHECK_EQ(connect_to(fd, CLOSED_PORT), 0);
    CHECK_EQ(send(fd, "x", 1, 0), 1);
    CHECK_FAILS(recv(fd, &byte, 1, MSG_DONTWAIT), ECONNREFUSED);
    CHECK_FAILS(recv(fd, &byte, 1, MSG_DONTWAIT), EAGAIN);
    close(fd);
}

TEST(a_full_buffer_drops_the_newest)
{
    int fd = open_datagram();
    int kept = 0;

    for (int i = 0; i < 1000; i++)
        REQUIRE(send_to_port(fd, &i, sizeof(i), port_of(fd)) == sizeof(i));
    for (int number; recv(fd, &number, sizeof(number), MSG_DONTWAIT) > 0; kept++)
        CHECK_EQ(number, kept);
    CHECK(kept >= 256 && kept < 1000);
    close(fd);
}

TEST(datagram_sockets_do_not_listen_or_share_ports)
{
    int fd = open_datagram();
    int rival = socket(AF_INET, SOCK_DGRAM, 0);

    CHECK_FAILS(listen(fd, 1), EOPNOTSUPP);
    CHECK_FAILS(accept(fd, NULL, NULL), EOPNOTSUPP);
    CHECK_FAILS(bind_to(rival, port_of(fd)), EADDRINUSE);
    close_pair((struct pair){fd, rival});
}
