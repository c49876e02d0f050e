/* Waits that read a board: what they spare the servers, and what a server's death does to them. */
#include <signal.h>
#include <sys/select.h>

#include <chcore/process.h>
#include <chcore/proto/pipe.h>
#include <chcore/service.h>

#include "support.h"

#define ROUNDS 10

static long job_echo(struct job *job)
{
    char byte;

    while (read(job->fd, &byte, 1) == 1 && usleep(500) == 0 && write(job->fd, &byte, 1) == 1)
        continue;
    return 0;
}

static bool wait_by(int way, int epoll, int active, int idle)
{
    struct pollfd fds[] = {{idle, POLLIN, 0}, {active, POLLIN, 0}};
    fd_set set;

    FD_ZERO(&set);
    FD_SET(active, &set);
    FD_SET(idle, &set);
    if (way == 0)
        return next_events(epoll, -1) == EPOLLIN;
    if (way == 1)
        return poll(fds, 2, -1) == 1 && fds[1].revents == POLLIN;
    return select(CHILD_FD, &set, NULL, NULL, NULL) == 1 && FD_ISSET(active, &set);
}

static void check_spares(const char *server, struct pair active, int idle)
{
    int epoll = epoll_on(active.client, EPOLLIN);
    struct job echo;
    char byte = 0;

    watch(epoll, EPOLL_CTL_ADD, idle, EPOLLIN);
    job_start(&echo, job_echo, active.server, 0);

    uint64_t before = calls_to(server);
    for (int round = 0; round < 3 * ROUNDS; round++) {
        CHECK_EQ(write(active.client, &byte, 1), 1);
        CHECK(wait_by(round % 3, epoll, active.client, idle));
        CHECK_EQ(read(active.client, &byte, 1), 1);
        CHECK_EQ(next_events(epoll, 0), 0);
    }
    /* The server is told once of each bell: the epoll's, the kept set's and a slow poll's. */
    CHECK(before > 0 && calls_to(server) <= before + 3);
    close_pair((struct pair){active.client, epoll});
    job_finish(&echo);
    close(active.server);
}

TEST(a_wait_makes_no_call_to_an_idle_server)
{
    int listener = open_listener(1);
    int counter = eventfd(0, 0);
    int fds[2];

    REQUIRE(pipe(fds) == 0);
    check_spares("pipe", open_pair(), fds[0]);
    check_spares("pipe", open_pair(), counter);
    close_pair((struct pair){fds[0], fds[1]});
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, fds) == 0);
    check_spares("socket", (struct pair){fds[0], fds[1]}, listener);
    close_pair((struct pair){listener, counter});
}

static long offer(const ipc_struct_t *server, uint32_t bell, cap_t cap)
{
    ipc_set_msg_cap(server->endpoint, 0, cap, RIGHT_READ | RIGHT_WRITE);
    usys_cap_close(cap);
    return pipe_call_board(server, &(struct board_offer){bell}, NULL, NULL);
}

TEST(a_board_can_harm_only_its_client)
{
    cap_t pmo = (cap_t)usys_pmo_create(BOARD_BYTES);
    struct map_request request = {.size = BOARD_BYTES, .pmo = pmo, .flags = VM_READ | VM_WRITE};
    struct board *board = (struct board *)usys_vmspace_map(CAP_SELF_VMSPACE, &request);
    struct pipe_pair pair = {0};
    ipc_struct_t server;

    REQUIRE(service_connect(&server, PIPE_SERVER, 0) == 0);
    CHECK_EQ(pipe_call_board(&server, &(struct board_offer){0}, NULL, NULL), -EINVAL);
    CHECK_EQ(offer(&server, BOARD_ITSELF + 1, (cap_t)usys_notification_create()), -EINVAL);
    CHECK(offer(&server, BOARD_ITSELF, (cap_t)usys_pmo_create(PAGE_BYTES)) < 0);
    CHECK_EQ(offer(&server, BOARD_ITSELF, pmo), 0);
    CHECK_EQ(offer(&server, BOARD_ITSELF, (cap_t)usys_pmo_create(BOARD_BYTES)), -EEXIST);
    CHECK_EQ(offer(&server, 1, (cap_t)usys_pmo_create(PAGE_BYTES)), 0);
    CHECK_EQ(offer(&server, 1, (cap_t)usys_notification_create()), -EEXIST);
    CHECK_EQ(pipe_call_create(&server, NULL, &pair, NULL), 0);
    memset(board, UINT8_MAX, BOARD_BYTES);
    CHECK_EQ(pipe_call_close(&server, &(struct pipe_request){pair.writing.handle, 0}, NULL, NULL),
             0);
    CHECK_EQ(board->slots[pair.reading.handle].ready, POLLHUP);
    ipc_close_connection(&server);
    usys_vmspace_unmap(CAP_SELF_VMSPACE, (uintptr_t)board, BOARD_BYTES);
}

TEST(an_epoll_outlives_a_server)
{
    int old = eventfd(0, 0);
    int epoll = epoll_on(old, EPOLLIN | EPOLLET);

    CHECK_EQ(next_events(epoll, 0), 0);
    CHECK_EQ(process_kill("pipe", SIGKILL, KILL_AWAIT_RESTART, NULL), 0);
    CHECK_EQ(next_events(epoll, 0), EPOLLERR);
    CHECK_FAILS(eventfd_write(old, 1), EIO);
    CHECK_EQ(status_of(start_role("raise", old)), 1);

    int fresh = eventfd(0, 0);
    CHECK_EQ(watch(epoll, EPOLL_CTL_ADD, fresh, EPOLLIN), 0);
    close(old);
    pid_t child = start_role("raise", fresh);
    CHECK_EQ(next_events(epoll, PATIENCE_MS), EPOLLIN);
    CHECK_EQ(status_of(child), 0);
    close_pair((struct pair){fresh, epoll});
}
