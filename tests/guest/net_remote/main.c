/* The stack on a device that promises nothing. Run with net_faulty_device as /bin/loopback. */
#include "../net/helpers.h"

/* Only the network servers are placed `kernel`, and each tick of a timer enters the kernel. */
static uint64_t domain_entries(void)
{
    struct system_info info = {0};

    CHECK_EQ(usys_system_info(&info), 0);
    return info.events.domain_entries;
}

/* First, because the later cases leave connections in TIME_WAIT, which is timed. */
TEST(an_idle_connection_needs_no_timer)
{
    struct pair pair = open_pair();
    bool rested = false;

    CHECK_EQ(send(pair.client, "x", 1, 0), 1);
    for (int attempt = 0; attempt < 10 && !rested; attempt++) {
        uint64_t before = domain_entries();
        usys_sleep(deadline_after(600 * NS_PER_MS)); /* more than two ticks */
        rested = before && domain_entries() == before;
    }
    CHECK(rested);
    close_pair(pair);
}

TEST(a_transfer_survives_a_faulty_link)
{
    const size_t size = 2 << 20;
    struct pair pair = open_pair();
    struct job sender;

    job_start(&sender, job_send_pattern, pair.client, size);
    CHECK_EQ(job_receive_pattern(&(struct job){.fd = pair.server}), size);
    close(pair.server);
    CHECK_EQ(job_finish(&sender), size);
    close(pair.client);
}

TEST(a_refusal_passes_its_checksum)
{
    int fd = socket(AF_INET, SOCK_DGRAM, 0);

    CHECK_EQ(connect_to(fd, CLOSED_PORT), 0);
    CHECK_EQ(send(fd, "x", 1, 0), 1);
    CHECK_EQ(get_number(fd, SOL_SOCKET, SO_ERROR), ECONNREFUSED);
    close(fd);
}

TEST(time_wait_holds_only_the_latest_connections)
{
    struct pair pair = open_pair();
    uint16_t port = port_of(pair.client);
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    close_pair(pair);
    CHECK_FAILS(bind_to(fd, port), EADDRINUSE);
    for (int i = 0; i < 64; i++)
        close_pair(open_pair());
    CHECK_EQ(bind_to(fd, port), 0);
    close(fd);
}

TEST(a_port_in_time_wait_can_connect_again)
{
    int listener = open_listener(1);

    for (int i = 0; i < 3; i++) {
        int client = socket(AF_INET, SOCK_STREAM, 0);
        set_timeout(client, SO_SNDTIMEO, PATIENCE_MS);
        CHECK_EQ(bind_to(client, 4321), 0);
        REQUIRE(connect_to(client, port_of(listener)) == 0);
        CHECK_EQ(close(accept(listener, NULL, NULL)), 0); /* the end that closes first waits */
        CHECK_EQ(close(client), 0);
    }
    close(listener);
}

TEST(closing_connections_are_limited)
{
    /* Until a tick brings the ACK of its FIN, a connection counts against another limit. */
    int kept = kept_among_half_closed(700, 600);
    CHECK(kept >= 512 && kept <= 512 + 64);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
