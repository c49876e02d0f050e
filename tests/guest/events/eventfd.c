#include "support.h"

static eventfd_t take(int fd)
{
    eventfd_t value = 0;

    CHECK_EQ(eventfd_read(fd, &value), 0);
    return value;
}

TEST(a_counter_adds_up_and_is_taken_whole)
{
    int fd = eventfd(2, EFD_NONBLOCK | EFD_CLOEXEC);
    eventfd_t value = 0;

    CHECK_EQ(fcntl(fd, F_GETFD), FD_CLOEXEC);
    CHECK_EQ(eventfd_write(fd, 3), 0);
    CHECK_FAILS(read(fd, &value, 7), EINVAL);
    CHECK_FAILS(write(fd, &value, 7), EINVAL);
    CHECK_EQ(take(fd), 5);
    CHECK_FAILS(eventfd_read(fd, &value), EAGAIN);
    CHECK_EQ(events_now(fd), POLLOUT);
    CHECK_FAILS(eventfd_write(fd, UINT64_MAX), EINVAL);
    CHECK_EQ(eventfd_write(fd, UINT64_MAX - 1), 0);
    CHECK_EQ(events_now(fd), POLLIN);
    CHECK_FAILS(eventfd_write(fd, 1), EAGAIN);
    CHECK_FAILS(eventfd(0, 2), EINVAL);
    close(fd);
}

TEST(a_semaphore_is_taken_one_at_a_time)
{
    int fd = eventfd(2, EFD_SEMAPHORE);

    CHECK(take(fd) == 1 && take(fd) == 1 && events_now(fd) == POLLOUT);
    close(fd);
}

TEST(each_write_is_an_edge_though_nobody_reads)
{
    int fd = eventfd(0, 0);
    int epoll = epoll_on(fd, EPOLLIN | EPOLLET);

    for (int i = 0; i < 3; i++) {
        CHECK_EQ(next_events(epoll, 0), 0);
        CHECK_EQ(eventfd_write(fd, 1), 0);
        CHECK_EQ(next_events(epoll, 0), EPOLLIN);
    }
    close_pair((struct pair){fd, epoll});
}

TEST(a_child_raises_its_parents_counter)
{
    int fd = eventfd(0, 0);
    pid_t child = start_role("raise", fd);

    CHECK_EQ(take(fd), 5);
    CHECK_EQ(status_of(child), 0);
    close(fd);
}
