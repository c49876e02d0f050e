/* Clients are kept apart, and cleaned up after. */
#include <stdlib.h>

#include "children.h"
#include "raw.h"

#define CHILD_PORT 4400
#define PARTING_BYTES 100000

/* Gives how many calls on the handle were not refused. */
static int try_handle(const ipc_struct_t *server, long handle)
{
    struct socket_poll_entry entry = {.handle = handle, .events = POLLOUT};
    struct ipc_payload payload = {&entry, sizeof(entry), &entry, sizeof(entry), 0};
    int accepted = 0;

    socket_call_poll(server, &(struct socket_poll){DEADLINE_NOW}, NULL, &payload);
    accepted += entry.revents != POLLNVAL;
    for (int operation = socket_op_set_option; operation >= socket_op_close; operation--) {
        uint64_t request = handle | (uint64_t)SOCKET_DONT_WAIT << 32;
        accepted += ipc_call_words(server, operation, 0, request, 0) != -EBADF;
    }
    return accepted;
}

int child_try_handle(long handle)
{
    ipc_struct_t server = raw_connect();
    return try_handle(&server, handle);
}

TEST(another_clients_handle_is_refused)
{
    ipc_struct_t server = raw_connect();
    ipc_struct_t second = raw_connect();
    long handle = raw_open(&server, NET_DATAGRAM);

    REQUIRE(handle >= 0);
    CHECK_EQ(child_wait(child_start("try-handle", handle)), 0);
    CHECK_EQ(try_handle(&second, handle), 0);
    CHECK_EQ(try_handle(&server, handle), 2 + socket_op_set_option - socket_op_close);
    ipc_close_connection(&second);
    ipc_close_connection(&server);
}

TEST(a_closed_handle_stays_invalid)
{
    ipc_struct_t server = raw_connect();
    long old = raw_open(&server, NET_STREAM);

    CHECK_EQ(raw_close(&server, old), 0);
    CHECK(raw_open(&server, NET_STREAM) >= 0);
    CHECK_EQ(try_handle(&server, old), 0);
    ipc_close_connection(&server);
}

TEST(only_the_next_server_up_may_connect)
{
    ipc_struct_t server;

    CHECK_EQ(service_connect(&server, "tcpip", 0), -EACCES);
    CHECK_EQ(service_connect(&server, "loopback", 0), -EACCES);
}

int child_block_everywhere(long port)
{
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    struct pair stalled = open_pair();
    struct job jobs[5];

    if (bind_to(listener, CHILD_PORT) || listen(listener, 1) || connect_to(fd, port))
        return 1;
    job_start_blocked(&jobs[0], job_accept, listener, 0);
    job_start_blocked(&jobs[1], job_receive_byte, fd, 0);
    job_start_blocked(&jobs[2], job_poll_input, fd, 0);
    job_start_blocked(&jobs[3], job_poll_with_console, fd, 0);
    job_start_blocked(&jobs[4], job_send_pattern, stalled.client, 1 << 20);
    send(fd, "!", 1, 0);
    return (int)job_finish(&jobs[0]);
}

TEST(a_killed_clients_sockets_are_closed)
{
    int listener = open_listener(1);
    int successor = socket(AF_INET, SOCK_STREAM, 0);
    char byte;

    set_timeout(listener, SO_RCVTIMEO, PATIENCE_MS);
    long child = child_start("block-everywhere", port_of(listener));
    int fd = accept(listener, NULL, NULL);
    CHECK_EQ(recv(fd, &byte, 1, 0), 1);
    CHECK_FAILS(bind_to(successor, CHILD_PORT), EADDRINUSE);
    child_kill(child);
    CHECK_EQ(recv(fd, &byte, 1, 0), 0);
    CHECK_EQ(bind_to(successor, CHILD_PORT), 0);
    close_pair((struct pair){fd, successor});
    close(listener);
}

int child_send_and_exit(long port)
{
    static unsigned char bytes[PARTING_BYTES];
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    pattern_fill(bytes, sizeof(bytes), 0);
    return connect_to(fd, port) || send(fd, bytes, sizeof(bytes), 0) != sizeof(bytes);
}

TEST(data_outlives_the_client_that_sent_it)
{
    int listener = open_listener(1);

    set_timeout(listener, SO_RCVTIMEO, PATIENCE_MS);
    CHECK_EQ(child_wait(child_start("send-and-exit", port_of(listener))), 0);
    int fd = accept(listener, NULL, NULL);
    CHECK_EQ(job_receive_pattern(&(struct job){.fd = fd}), PARTING_BYTES);
    close_pair((struct pair){fd, listener});
}
