/* epoll, eventfd, Unix-domain sockets and the passing of descriptors. */
#include <spawn.h>
#include <stdlib.h>
#include <syslog.h>

#include <chcore/process.h>

#include "support.h"

#define MOST_SENT 300

int watch(int epoll, int operation, int fd, uint32_t events)
{
    return epoll_ctl(epoll, operation, fd, &(struct epoll_event){events, {.fd = fd}});
}

int epoll_on(int fd, uint32_t events)
{
    int epoll = epoll_create1(EPOLL_CLOEXEC);

    CHECK_EQ(watch(epoll, EPOLL_CTL_ADD, fd, events), 0);
    return epoll;
}

uint32_t next_events(int epoll, int timeout_ms)
{
    struct epoll_event events[2];
    int count = epoll_wait(epoll, events, 2, timeout_ms);

    CHECK(count == 0 || count == 1);
    return count > 0 ? events[0].events : 0;
}

ssize_t send_descriptors(int socket, const int *fds, size_t count)
{
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(MOST_SENT * sizeof(int))];
    } control = {.header = {CMSG_LEN(count * sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    struct msghdr message = {.msg_iov = &(struct iovec){"r", 1},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = CMSG_SPACE(count * sizeof(int))};

    memcpy(CMSG_DATA(&control), fds, count * sizeof(int));
    return sendmsg(socket, &message, MSG_NOSIGNAL);
}

int receive_descriptor(int socket)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    char byte = 0;
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof(control)};
    int fd = -1;

    if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) != 1 || !CMSG_FIRSTHDR(&message))
        return -1;
    CHECK(!CMSG_NXTHDR(&message, CMSG_FIRSTHDR(&message)) && !message.msg_flags);
    memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof(fd));
    return fd;
}

pid_t start_role(const char *role, int fd)
{
    char *argv[] = {"events", ROLE_OPTION, (char *)role, NULL};
    posix_spawn_file_actions_t actions;
    pid_t pid = 0;

    for (int other = STDERR_FILENO + 1; other < CHILD_FD; other++)
        fcntl(other, F_SETFD, FD_CLOEXEC);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fd, CHILD_FD);
    CHECK_EQ(posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ), 0);
    posix_spawn_file_actions_destroy(&actions);
    return pid;
}

uint64_t calls_to(const char *server)
{
    long pid = process_find(server, NULL);
    struct connection_info info = {0};
    uint64_t calls = 0;

    for (long at = 0; (at = usys_cap_group_connection(CAP_SELF, at, &info)) >= 0; at++)
        calls += info.server_pid == pid ? info.gate_calls + info.kernel_calls : 0;
    return calls;
}

ROLE(greet)
{
    int epoll = epoll_on(CHILD_FD, EPOLLIN);
    int fd = next_events(epoll, -1) == EPOLLIN ? accept(CHILD_FD, NULL, NULL) : -1;

    return write(fd, "hi", 2) != 2;
}

/* It exits at once, so that the pipe's bytes and its reading end outlive their sender. */
ROLE(send_a_pipe)
{
    int ends[2];

    return pipe(ends) || write(ends[1], "left", 4) != 4 || send_descriptors(CHILD_FD, ends, 1) != 1;
}

/* Leaves CHILD_FD in the queue of a socket that only its own queue holds. */
ROLE(circle)
{
    int pair[2];

    return socketpair(AF_UNIX, SOCK_STREAM, 0, pair) ||
           send_descriptors(pair[0], (int[]){pair[1], CHILD_FD}, 2) != 1;
}

ROLE(connect)
{
    struct sockaddr_un address;
    socklen_t length = sizeof(address);
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);

    return getsockname(CHILD_FD, (struct sockaddr *)&address, &length) ||
           connect(fd, (struct sockaddr *)&address, length) || write(fd, "bye", 3) != 3;
}

ROLE(log)
{
    openlog("probe", LOG_PERROR, LOG_DAEMON);
    setlogmask(LOG_UPTO(LOG_INFO));
    syslog(LOG_DEBUG, "hidden");
    errno = ENOENT;
    syslog(LOG_ERR | LOG_LOCAL0, "%d\nof them: %m\n", 3);
    return 0;
}

ROLE(raise)
{
    return eventfd_write(CHILD_FD, 5) != 0;
}

int main(int argc, char **argv)
{
    return run_role_or_tests(argc, argv);
}
