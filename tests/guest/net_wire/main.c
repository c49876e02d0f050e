/* What QEMU's user network would never pass on, sent to tcpip and httpd over a stand-in cable. */
#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cases.h>

#include <chcore/process.h>

#include "frames.h"

#define PATIENCE_MS 5000
#define LOCALHOST 0x7f000001
#define UDP_PORT 7000
#define OK_LINE "HTTP/1.1 200"
#define REQUEST "GET /1k.html HTTP/1.0\r\n\r\n"

static uint16_t port = 1024; /* of the connection in hand */
static struct frame found;

static bool is_arp(const struct frame *frame)
{
    return field(frame, AT_TYPE, 2) == ARP;
}

static bool is_echo_reply(const struct frame *frame)
{
    return !is_arp(frame) && frame->bytes[AT_PROTOCOL] == ICMP && frame->bytes[AT_BODY] == 0;
}

static bool is_ours(const struct frame *frame)
{
    return !is_arp(frame) && frame->bytes[AT_PROTOCOL] == TCP &&
           field(frame, AT_BODY + 2, 2) == port;
}

static bool is_welcome(const struct frame *frame)
{
    return is_ours(frame) && frame->bytes[AT_FLAGS] == (SYN | ACK);
}

static bool is_page(const struct frame *frame)
{
    return is_ours(frame) && memcmp(frame->bytes + AT_TCP_DATA, OK_LINE, strlen(OK_LINE)) == 0;
}

static bool is_farewell(const struct frame *frame)
{
    return is_ours(frame) && frame->bytes[AT_FLAGS] & FIN;
}

static void put(struct frame frame)
{
    wire_send(&frame);
}

/* Once this is answered, everything sent before it has been dealt with. */
static bool ping(void)
{
    put(arp_request());
    put(echo_request());
    return wire_expect(is_echo_reply, PATIENCE_MS, &found);
}

/* Tries each second. Our next sequence number is `ours`, and this gives theirs. */
static uint32_t handshake(uint32_t ours, int tries)
{
    while (tries--) {
        put(segment(port, SYN, ours - 1, 0, ""));
        if (wire_expect(is_welcome, 1000, &found)) {
            uint32_t theirs = field(&found, AT_SEQUENCE, 4) + 1;
            put(segment(port, ACK, ours, theirs, ""));
            return theirs;
        }
    }
    FAIL("port %u was not let in", port);
    return 0;
}

static bool is_serving(void)
{
    put(arp_request());
    port++;
    put(segment(port, ACK, 1, handshake(1, 6), REQUEST));
    return wire_expect(is_page, PATIENCE_MS, &found);
}

static struct sockaddr_in address_of(uint32_t host)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(UDP_PORT), .sin_addr = {htonl(host)}};
}

static long send_datagram(int fd, uint32_t host, size_t size)
{
    static const char zeros[MTU];
    struct sockaddr_in to = address_of(host);

    return sendto(fd, zeros, size, 0, (struct sockaddr *)&to, sizeof(to)) < 0 ? -errno : 0;
}

static int bound_socket(void)
{
    struct sockaddr_in any = address_of(INADDR_ANY);
    int fd = socket(AF_INET, SOCK_DGRAM, 0);

    CHECK_EQ(bind(fd, (struct sockaddr *)&any, sizeof(any)), 0);
    return fd;
}

TEST(answers_arp_ping_and_http)
{
    CHECK(ping());
    CHECK(is_serving());
}

TEST(ignores_an_arp_request_that_is_cut_short)
{
    struct frame frame = arp_request();

    /* The whole one goes first, so that its bytes are in the memory that the short one gets. */
    wire_send(&frame);
    REQUIRE(wire_expect(is_arp, PATIENCE_MS, &found));
    for (frame.size--; frame.size >= NETDEV_ETHERNET_HEADER; frame.size--) {
        wire_send(&frame);
        CHECK(!wire_expect(is_arp, 5, &found));
    }
}

TEST(the_wire_cannot_pass_for_this_machine)
{
    int fd = bound_socket();
    char text[16] = "";

    put(datagram(LOCALHOST, GUEST, UDP_PORT, "from loopback"));
    put(datagram(NEIGHBOUR, LOCALHOST, UDP_PORT, "to loopback"));
    put(datagram(GUEST, GUEST, UDP_PORT, "from itself"));
    put(datagram(NEIGHBOUR, GUEST, UDP_PORT, "honest"));
    CHECK(ping());
    recv(fd, text, sizeof(text) - 1, MSG_DONTWAIT);
    CHECK_STR(text, "honest");
    close(fd);
}

TEST(sends_to_itself_and_its_neighbours_only)
{
    int fd = bound_socket();
    char bytes[8];

    CHECK_EQ(send_datagram(fd, GUEST, 5), 0);
    CHECK_EQ(recv(fd, bytes, sizeof(bytes), MSG_DONTWAIT), 5);
    CHECK_EQ(send_datagram(fd, NEIGHBOUR, MTU - 28), 0);
    CHECK_EQ(send_datagram(fd, NEIGHBOUR, MTU - 27), -EMSGSIZE);
    CHECK_EQ(send_datagram(fd, NEIGHBOUR + 256, 1), -ENETUNREACH);
    close(fd);
}

TEST(half_open_connections_do_not_keep_others_out)
{
    for (int i = 0; i < 600; i++)
        put(segment(++port, SYN, 0, 0, ""));
    CHECK(ping());
    CHECK(is_serving());
}

/* httpd closes first, which leaves its end in TIME_WAIT. Gives the FIN that we answered with. */
static struct frame fetch_and_close(uint32_t ours)
{
    put(segment(port, ACK, ours, handshake(ours, 1), REQUEST));
    CHECK(wire_expect(is_farewell, PATIENCE_MS, &found));
    uint32_t data_bytes = AT_IP + field(&found, AT_IP_LENGTH, 2) - AT_TCP_DATA;
    uint32_t theirs = field(&found, AT_SEQUENCE, 4) + data_bytes + 1;
    struct frame last = segment(port, FIN | ACK, ours + strlen(REQUEST), theirs, "");
    put(last);
    CHECK(wire_expect(is_ours, PATIENCE_MS, &found) && found.bytes[AT_FLAGS] == ACK);
    return last;
}

TEST(a_port_in_time_wait_can_connect_again)
{
    /* After the first: in the last connection's window, beyond it, and before it. */
    static const uint32_t starts[] = {1, 1000, 1000000, 5};

    port++;
    for (size_t i = 0; i < sizeof(starts) / sizeof(*starts); i++)
        fetch_and_close(starts[i]);
}

TEST(time_wait_outlasts_other_connections_and_a_repeated_fin)
{
    uint16_t waiting = ++port;
    struct frame last = fetch_and_close(1);

    CHECK(is_serving());
    uint16_t last_used = port;
    port = waiting;
    for (int i = 0; i < 2; i++) {
        put(last);
        CHECK(wire_expect(is_ours, PATIENCE_MS, &found) && found.bytes[AT_FLAGS] == ACK);
    }
    port = last_used;
}

static unsigned below(unsigned limit)
{
    static unsigned seed = 1;
    return (unsigned)rand_r(&seed) % limit;
}

static struct frame damaged(uint32_t theirs)
{
    const char *text = "\2\4\1\1\3\3\17\10\12GET / HTTP/1.1\r\n\r\n"; /* options, if taken so */
    const struct frame models[] = {
        arp_request(),
        echo_request(),
        datagram(NEIGHBOUR, GUEST, UDP_PORT, text),
        segment((uint16_t)(40000 + below(50)), SYN, below(100), 0, text),
        segment(port, ACK, 1 + below(3000), theirs, text),
        segment(port, (uint8_t)below(64), 1 + below(60), theirs + below(3), text),
    };
    struct frame frame = models[below(sizeof(models) / sizeof(*models))];

    for (unsigned changes = below(4); changes; changes--)
        frame.bytes[AT_TYPE + below(50)] = (uint8_t)(below(2) ? below(256) : 255 * below(2));
    if (below(8) == 0)
        frame.size = 1 + below(below(2) ? 80 : sizeof(frame.bytes));
    if (!is_arp(&frame) && below(8))
        seal(&frame);
    return frame;
}

TEST(survives_malformed_packets)
{
    long stack = process_find("tcpip", NULL), server = process_find("httpd", NULL);
    int fd = bound_socket();

    for (int round = 0; round < 100; round++) {
        port += 0x101; /* both bytes, or a damaged SYN would often take a later round's port */
        uint32_t theirs = handshake(1, 6);
        for (int i = 0; i < 200; i++)
            put(damaged(theirs));
        REQUIRE(ping());
    }
    close(fd);
    CHECK(is_serving());
    CHECK(process_find("tcpip", NULL) == stack && process_find("httpd", NULL) == server);
}

/* The stack announces its address when it has found the device. */
static bool await_the_stack(void)
{
    return wire_open() && wire_expect(is_arp, PATIENCE_MS, &found);
}

static bool start_driver(void)
{
    return process_spawn(&(struct spawn_options){.program = DRIVER}, NULL) > 0 && await_the_stack();
}

static int connect_to_port_80(uint32_t host, int flags)
{
    struct sockaddr_in to = address_of(host);
    int fd = socket(AF_INET, SOCK_STREAM | flags, 0);

    to.sin_port = htons(80);
    (void)connect(fd, (struct sockaddr *)&to, sizeof(to)); /* a failure shows in what follows */
    return fd;
}

static bool gets_the_page(int fd)
{
    char start[sizeof(OK_LINE)] = "";

    send(fd, REQUEST, strlen(REQUEST), 0);
    recv(fd, start, strlen(OK_LINE), MSG_WAITALL);
    close(fd);
    return strcmp(start, OK_LINE) == 0;
}

TEST(the_death_of_the_driver_spares_connections_within_the_machine)
{
    int local = connect_to_port_80(LOCALHOST, 0);

    REQUIRE(process_kill(DRIVER, SIGKILL, KILL_NO_RESTART, NULL) == 0);
    close(connect_to_port_80(NEIGHBOUR, SOCK_NONBLOCK));
    CHECK(gets_the_page(local));
    CHECK(start_driver());
}

TEST(its_own_address_is_reached_through_a_new_loopback)
{
    REQUIRE(process_kill("loopback", SIGKILL, KILL_AWAIT_RESTART, NULL) == 0);
    CHECK(gets_the_page(connect_to_port_80(GUEST, 0)));
}

TEST(finds_a_driver_that_comes_later)
{
    REQUIRE(process_kill(DRIVER, SIGKILL, KILL_NO_RESTART, NULL) == 0);
    REQUIRE(process_kill("tcpip", SIGKILL, KILL_AWAIT_RESTART, NULL) == 0);
    sleep(30); /* the emulator skips idle time */
    REQUIRE(start_driver());
    CHECK(is_serving());
}

int main(int argc, char **argv)
{
    return await_the_stack() ? run_tests(argc, argv) : 1;
}
