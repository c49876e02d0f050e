/* The servers die under their clients, one after the other, and stay dead for a while. */
#include <signal.h>

#include <chcore/process.h>

#include "../net/raw.h"

/* Gives where it was placed. */
static enum placement kill_server(const char *name)
{
    struct process_entry entry = {0};

    CHECK(process_describe(process_find(name, NULL), &entry) >= 0);
    CHECK_EQ(process_kill(name, SIGKILL, KILL_NO_RESTART, NULL), 0);
    return entry.info.placement;
}

static void start_server(const char *name, enum placement placement)
{
    struct spawn_options options = {.program = name, .placement = placement};
    CHECK(process_spawn(&options, NULL) > 0);
}

static void check_the_network_works(void)
{
    struct pair pair = open_pair();

    CHECK_EQ(send(pair.client, "x", 1, 0), 1);
    CHECK_EQ(job_receive_byte(&(struct job){.fd = pair.server}), 'x');
    close_pair(pair);
}

TEST(nothing_gets_through_without_loopback)
{
    int listener = open_listener(1);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct pair pair = open_pair();
    struct job receiver;

    job_start_blocked(&receiver, job_receive_byte, pair.server, 0);
    enum placement placement = kill_server("loopback");
    send(pair.client, "x", 1, 0);
    CHECK_FAILS(job_finish(&receiver), ENETDOWN);
    CHECK_FAILS(connect_to(fd, port_of(listener)), ENETDOWN);

    start_server("loopback", placement);
    CHECK_EQ(connect_to(fd, port_of(listener)), 0);
    check_the_network_works();
    close_pair(pair);
    close_pair((struct pair){fd, listener});
}

/* Gives where the server was placed, and in `stale` a socket from before its death. */
static enum placement kill_under_blocked_calls(const char *name, int *stale)
{
    int listener = open_listener(1);
    struct pair idle = open_pair();
    struct pair stalled = open_pair();
    struct job calls[3];
    struct job polls[2];

    fill_up(stalled.client);
    job_start_blocked(&calls[0], job_accept, listener, 0);
    job_start_blocked(&calls[1], job_receive_byte, idle.server, 0);
    job_start_blocked(&calls[2], job_send_pattern, stalled.client, 1 << 20);
    job_start_blocked(&polls[0], job_poll_input, idle.client, 0);
    job_start_blocked(&polls[1], job_poll_with_console, idle.client, 0);
    enum placement placement = kill_server(name);

    for (int i = 0; i < 3; i++)
        CHECK_FAILS(job_finish(&calls[i]), ENETDOWN);
    for (int i = 0; i < 2; i++)
        CHECK_EQ(job_finish(&polls[i]), POLLIN | POLLERR | POLLHUP);
    CHECK_EQ(get_number(idle.client, SOL_SOCKET, SO_ERROR), ENETDOWN);
    CHECK_FAILS(socket(AF_INET, SOCK_STREAM, 0), ENETDOWN);
    close_pair(idle);
    close_pair(stalled);
    *stale = listener;
    return placement;
}

TEST(killing_tcpip_fails_blocked_calls)
{
    int stale;

    start_server("tcpip", kill_under_blocked_calls("tcpip", &stale));
    check_the_network_works();
    CHECK_FAILS(accept(stale, NULL, NULL), ENETDOWN);
    CHECK_EQ(close(stale), 0);
}

TEST(killing_socket_fails_blocked_calls)
{
    int listener = open_listener(1);
    struct net_request request = {.address = {.port = htons(port_of(listener)), .present = 1}};
    int stale;

    enum placement placement = kill_under_blocked_calls("socket", &stale);
    CHECK_FAILS(accept(stale, NULL, NULL), ENETDOWN);
    close_pair((struct pair){stale, listener});

    /* The stack has let go of the dead server's ports. */
    start_server("socket", placement);
    ipc_struct_t server = raw_connect();
    request.handle = raw_open(&server, NET_STREAM);
    CHECK_EQ(socket_call_bind(&server, &request, NULL, NULL), 0);
}

TEST(a_stale_socket_never_stands_for_a_new_one)
{
    CHECK_EQ(process_kill("socket", SIGKILL, KILL_AWAIT_RESTART, NULL), 0);
    struct pair stale = open_pair();
    CHECK_EQ(process_kill("socket", SIGKILL, KILL_AWAIT_RESTART, NULL), 0);
    struct pair fresh = open_pair();
    struct pollfd fds[] = {{stale.client, POLLIN, 0}, {fresh.server, POLLIN, 0}};

    CHECK_FAILS(send(stale.client, "?", 1, 0), ENETDOWN);
    CHECK_EQ(poll(fds, 2, 0), 1);
    CHECK(fds[0].revents & POLLERR);
    CHECK_EQ(send(fresh.client, "x", 1, 0), 1);
    CHECK_EQ(poll(fds, 2, 0), 2);
    close_pair(stale);
    CHECK_EQ(job_receive_byte(&(struct job){.fd = fresh.server}), 'x');
    close_pair(fresh);
}

int main(int argc, char **argv)
{
    return run_tests(argc, argv);
}
