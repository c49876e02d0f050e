#include <signal.h>
#include <sys/select.h>

#include "support.h"

enum {
    TCP,
    UNIX,
    PIPE,
    KINDS
};

/* What is written to `client` can be read from `server`. */
static struct pair open_kind(int kind)
{
    int fds[2] = {-1, -1};

    if (kind == TCP)
        return open_pair();
    CHECK_EQ(kind == UNIX ? socketpair(AF_UNIX, SOCK_STREAM, 0, fds) : pipe(fds), 0);
    return (struct pair){.client = fds[1], .server = fds[0]};
}

TEST(a_level_is_reported_while_it_lasts)
{
    for (int kind = 0; kind < KINDS; kind++) {
        struct pair pair = open_kind(kind);
        int epoll = epoll_on(pair.server, EPOLLIN);
        char byte;

        CHECK_EQ(next_events(epoll, 0), 0);
        CHECK_EQ(write(pair.client, "ab", 2), 2);
        for (int i = 0; i < 2; i++) {
            CHECK_EQ(next_events(epoll, 0), EPOLLIN);
            CHECK_EQ(read(pair.server, &byte, 1), 1);
        }
        CHECK_EQ(next_events(epoll, 1), 0);
        close_pair(pair);
        close(epoll);
    }
}

TEST(an_edge_is_reported_once_for_each_arrival)
{
    for (int kind = 0; kind < KINDS; kind++) {
        struct pair pair = open_kind(kind);
        char byte;

        CHECK_EQ(write(pair.client, "a", 1), 1);
        int epoll = epoll_on(pair.server, EPOLLIN | EPOLLET);
        for (int i = 0; i < 2; i++) {
            CHECK_EQ(next_events(epoll, 0), EPOLLIN);
            CHECK_EQ(next_events(epoll, 0), 0);
            CHECK_EQ(write(pair.client, "b", 1), 1);
        }
        CHECK_EQ(next_events(epoll, 0), EPOLLIN);
        CHECK_EQ(read(pair.server, &byte, 1), 1);
        CHECK_EQ(next_events(epoll, 0), 0);
        close_pair(pair);
        close(epoll);
    }
}

/* Each side goes on until a call falls short, and then trusts the next edge, as nginx does. */
TEST(edges_alone_carry_a_long_stream)
{
    enum {
        TOTAL = 600000
    };
    static unsigned char bytes[150000];

    for (int kind = 0; kind < KINDS; kind++) {
        struct pair pair = open_kind(kind);
        int epoll = epoll_on(pair.server, EPOLLIN | EPOLLET);
        size_t sent = 0, received = 0;

        fcntl(pair.client, F_SETFL, O_NONBLOCK);
        fcntl(pair.server, F_SETFL, O_NONBLOCK);
        watch(epoll, EPOLL_CTL_ADD, pair.client, EPOLLOUT | EPOLLET);
        while (received < TOTAL) {
            struct epoll_event event;
            ssize_t done = sizeof(bytes);

            REQUIRE(epoll_wait(epoll, &event, 1, PATIENCE_MS) == 1);
            while (event.data.fd == pair.client && sent < TOTAL && done == sizeof(bytes)) {
                pattern_fill(bytes, sizeof(bytes), sent);
                done = write(pair.client, bytes, sizeof(bytes));
                sent += done > 0 ? done : 0;
            }
            for (done = sizeof(bytes) / 2;
                 event.data.fd == pair.server && done == sizeof(bytes) / 2;) {
                done = read(pair.server, bytes, sizeof(bytes) / 2);
                CHECK(done < 0 || pattern_matches(bytes, done, received));
                received += done > 0 ? done : 0;
            }
        }
        close_pair(pair);
        close(epoll);
    }
}

TEST(a_one_shot_waits_to_be_armed_again)
{
    struct pair pair = open_pair();
    int epoll = epoll_on(pair.server, EPOLLIN | EPOLLONESHOT);

    CHECK_EQ(write(pair.client, "a", 1), 1);
    CHECK_EQ(next_events(epoll, 0), EPOLLIN);
    close_abruptly(pair.client);
    CHECK_EQ(next_events(epoll, 0), 0);
    CHECK_EQ(watch(epoll, EPOLL_CTL_MOD, pair.server, EPOLLONESHOT), 0);
    CHECK_EQ(next_events(epoll, 0), EPOLLERR | EPOLLHUP);
    close_pair((struct pair){pair.server, epoll});
}

TEST(a_peer_that_sends_no_more_gives_rdhup)
{
    for (int kind = TCP; kind <= UNIX; kind++) {
        struct pair pair = open_kind(kind);
        int epoll = epoll_on(pair.server, EPOLLRDHUP | EPOLLET);

        CHECK_EQ(write(pair.client, "a", 1), 1);
        CHECK_EQ(next_events(epoll, 0), 0);
        CHECK_EQ(shutdown(pair.client, SHUT_WR), 0);
        CHECK_EQ(next_events(epoll, 0), EPOLLRDHUP);
        CHECK_EQ(await_events(pair.server, POLLIN | POLLRDHUP), POLLIN | POLLRDHUP);
        CHECK_EQ(shutdown(pair.server, SHUT_WR), 0);
        CHECK_EQ(next_events(epoll, 0), EPOLLRDHUP | EPOLLHUP);
        close_pair(pair);
        close(epoll);
    }
}

TEST(a_connection_is_an_edge_at_both_ends)
{
    int listener = open_listener(4);
    int listening = epoll_on(listener, EPOLLIN | EPOLLET);

    for (int i = 0; i < 2; i++) {
        int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
        int epoll = epoll_on(fd, EPOLLOUT | EPOLLET);

        CHECK_EQ(next_events(epoll, 0), EPOLLOUT | EPOLLHUP);
        CHECK_FAILS(connect_to(fd, port_of(listener)), EINPROGRESS);
        CHECK_EQ(next_events(epoll, 0), EPOLLOUT);
        CHECK_EQ(next_events(listening, 0), EPOLLIN);
        close_pair((struct pair){fd, epoll});
    }
    close_pair((struct pair){listener, listening});
}

TEST(a_watch_lasts_as_long_as_its_file)
{
    int fd = eventfd(1, 0);
    int copy = dup(fd);
    int epoll = epoll_on(fd, EPOLLIN);

    CHECK_EQ(watch(epoll, EPOLL_CTL_ADD, copy, EPOLLOUT), 0);
    CHECK_EQ(epoll_ctl(epoll, EPOLL_CTL_DEL, copy, NULL), 0);
    close(fd);
    CHECK_EQ(next_events(epoll, 0), EPOLLIN);
    close(copy);
    fd = eventfd(1, 0);
    CHECK_EQ(next_events(epoll, 0), 0);
    close_pair((struct pair){fd, epoll});
}

TEST(a_short_array_starves_no_watch)
{
    int fds[3];
    int epoll = epoll_create(1);
    int seen = 0;

    for (int i = 0; i < 3; i++)
        watch(epoll, EPOLL_CTL_ADD, fds[i] = eventfd(1, 0), EPOLLIN);
    for (int i = 0; i < 3; i++) {
        struct epoll_event event;
        REQUIRE(epoll_wait(epoll, &event, 1, 0) == 1);
        seen += event.data.fd;
    }
    CHECK_EQ(seen, fds[0] + fds[1] + fds[2]);
    close_pair((struct pair){fds[0], fds[1]});
    close_pair((struct pair){fds[2], epoll});
}

TEST(epoll_refuses_what_linux_does)
{
    struct epoll_event event;
    int file = open("/etc/system.conf", O_RDONLY);
    int fd = eventfd(0, 0);
    int inner = epoll_on(fd, EPOLLIN);
    int outer = epoll_on(inner, EPOLLIN);

    CHECK_FAILS(epoll_create(0), EINVAL);
    CHECK_FAILS(epoll_create1(1), EINVAL);
    CHECK_FAILS(watch(inner, EPOLL_CTL_ADD, fd, EPOLLIN), EEXIST);
    CHECK_FAILS(watch(outer, EPOLL_CTL_MOD, fd, EPOLLIN), ENOENT);
    CHECK_FAILS(watch(outer, EPOLL_CTL_DEL, fd, 0), ENOENT);
    CHECK_FAILS(watch(inner, EPOLL_CTL_ADD, file, EPOLLIN), EPERM);
    CHECK_FAILS(watch(inner, EPOLL_CTL_ADD, 999, EPOLLIN), EBADF);
    CHECK_FAILS(watch(inner, EPOLL_CTL_ADD, inner, EPOLLIN), EINVAL);
    CHECK_FAILS(watch(inner, EPOLL_CTL_ADD, outer, EPOLLIN), ELOOP);
    CHECK_FAILS(watch(inner, EPOLL_CTL_MOD, fd, EPOLLIN | EPOLLEXCLUSIVE), EINVAL);
    CHECK_FAILS(epoll_wait(fd, &event, 1, 0), EINVAL);
    CHECK_FAILS(epoll_wait(inner, &event, 0, 0), EINVAL);
    close_pair((struct pair){file, fd});
    close_pair((struct pair){inner, outer});
}

static long job_epoll(struct job *job)
{
    return next_events(job->fd, PATIENCE_MS);
}

/* A wait looks again each second whatever happens, so a lost wake-up shows only as a delay. */
static long finish_unprompted(struct job *job)
{
    for (int turn = 0; turn < 200 && !job->done; turn++)
        usleep(1000);
    CHECK(job->done);
    return job_finish(job);
}

TEST(every_thread_that_waits_is_woken)
{
    for (int kind = 0; kind < KINDS; kind++) {
        struct pair pair = open_kind(kind);
        int epoll = epoll_on(pair.server, EPOLLIN);
        int outer = epoll_on(epoll, EPOLLIN);
        struct job jobs[4];

        watch(outer, EPOLL_CTL_ADD, STDOUT_FILENO, 0);
        job_start(&jobs[0], job_epoll, epoll, 0);
        job_start(&jobs[1], job_epoll, epoll, 0);
        job_start(&jobs[2], job_epoll, outer, 0);
        job_start_blocked(&jobs[3], job_poll_input, outer, 0);
        CHECK_EQ(write(pair.client, "a", 1), 1);
        for (int i = 0; i < 4; i++)
            CHECK_EQ(finish_unprompted(&jobs[i]), EPOLLIN);
        close_pair(pair);
        close_pair((struct pair){epoll, outer});
    }
}

TEST(a_watch_that_is_added_wakes_the_waiter)
{
    int epoll = epoll_create1(0);
    struct job job;

    job_start_blocked(&job, job_epoll, epoll, 0);
    watch(epoll, EPOLL_CTL_ADD, STDOUT_FILENO, EPOLLOUT | EPOLLET);
    CHECK_EQ(finish_unprompted(&job), EPOLLOUT);
    CHECK_EQ(next_events(epoll, 0), 0);
    close(epoll);
}

static volatile sig_atomic_t caught;

static void count_signal(int number __unused)
{
    caught++;
}

TEST(a_wait_with_a_mask_ends_for_a_pending_signal)
{
    const struct timespec patience = {PATIENCE_MS / 1000, 0};
    struct epoll_event event;
    sigset_t none, one, now;
    int epoll = epoll_create1(0);

    sigemptyset(&none);
    one = none;
    sigaddset(&one, SIGUSR1);
    signal(SIGUSR1, count_signal);
    sigprocmask(SIG_BLOCK, &one, NULL);
    raise(SIGUSR1);
    CHECK_EQ(ppoll(NULL, 0, &(struct timespec){0, 1000}, &one), 0);
    CHECK_FAILS(ppoll(NULL, 0, &patience, &none), EINTR);
    raise(SIGUSR1);
    CHECK_FAILS(pselect(0, NULL, NULL, NULL, &patience, &none), EINTR);
    raise(SIGUSR1);
    CHECK_FAILS(epoll_pwait(epoll, &event, 1, PATIENCE_MS, &none), EINTR);
    sigprocmask(SIG_UNBLOCK, &one, &now);
    CHECK(caught == 3 && sigismember(&now, SIGUSR1));
    close(epoll);
}
