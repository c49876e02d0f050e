/* poll() and select(), over two made-up kinds whose files become readable when told to. */
#include <fcntl.h>
#include <poll.h>
#include <sys/select.h>
#include <unistd.h>

#include <chcore/fd.h>

#include "support.h"

#define FLAGS 4

static struct flag {
    struct file file;
    short events;
    cap_t armed;
} flags[FLAGS];

static struct pollfd fds[FLAGS + 2];
static struct lock lock;
static struct event raised;
static size_t polls, largest_poll;

static int count_ready(struct poll_entry *entries, size_t count)
{
    int ready = 0;

    for (size_t i = 0; i < count; i++) {
        CHECK(entries[i].file->ops == entries[0].file->ops);
        entries[i].revents = ((struct flag *)entries[i].file)->events;
        ready += entries[i].revents != 0;
    }
    return ready;
}

static int flag_poll(struct poll_entry *entries, size_t count, deadline_t deadline)
{
    lock_acquire(&lock);
    polls++;
    largest_poll = count > largest_poll ? count : largest_poll;
    while (!count_ready(entries, count) && event_wait(&raised, &lock, deadline) == 0)
        continue;

    int ready = count_ready(entries, count);
    lock_release(&lock);
    return ready;
}

static int flag_arm(struct poll_entry *entries, size_t count, cap_t notification)
{
    lock_acquire(&lock);
    int ready = count_ready(entries, count);
    for (size_t i = 0; !ready && i < count; i++)
        ((struct flag *)entries[i].file)->armed = notification;
    lock_release(&lock);
    return ready;
}

static void flag_disarm(struct poll_entry *entries, size_t count, cap_t notification)
{
    lock_acquire(&lock);
    for (size_t i = 0; i < count; i++) {
        CHECK_EQ(((struct flag *)entries[i].file)->armed, notification);
        ((struct flag *)entries[i].file)->armed = -1;
    }
    lock_release(&lock);
}

static int flag_close(struct file *file)
{
    CHECK_EQ(((struct flag *)file)->armed, -1);
    return 0;
}

static const struct file_ops kinds[] = {
    {.close = flag_close, .poll = flag_poll, .poll_arm = flag_arm, .poll_disarm = flag_disarm},
    {.close = flag_close, .poll = flag_poll, .poll_arm = flag_arm, .poll_disarm = flag_disarm},
};

static void open_flags(int kind_count)
{
    polls = largest_poll = 0;
    for (int i = 0; i < FLAGS; i++) {
        flags[i] = (struct flag){.armed = -1};
        file_init(&flags[i].file, &kinds[i % kind_count], O_RDONLY);
        fds[i] = (struct pollfd){.fd = fd_install(&flags[i].file, false), .events = POLLIN};
    }
}

static void close_flags(void)
{
    for (int i = 0; i < FLAGS; i++) {
        close(fds[i].fd);
        CHECK_EQ(flags[i].file.references, 0);
    }
}

static void *raise_later(void *argument)
{
    struct flag *flag = argument;

    usleep(50000);
    lock_acquire(&lock);
    flag->events = POLLIN | POLLOUT;
    if (flag->armed >= 0)
        usys_notify(flag->armed);
    event_broadcast(&raised);
    lock_release(&lock);
    return NULL;
}

static void check_wakes_for(int which, nfds_t count)
{
    pthread_t thread = start_thread(raise_later, &flags[which]);

    CHECK_EQ(poll(fds, count, -1), 1);
    for (int i = 0; i < FLAGS; i++)
        CHECK_EQ(fds[i].revents, i == which ? POLLIN : 0);
    join_thread(thread);
    flags[which].events = 0;
}

TEST(one_kind_gets_one_call)
{
    open_flags(1);
    check_wakes_for(2, FLAGS);
    CHECK(polls == 1 && largest_poll == FLAGS);
    close_flags();
}

TEST(mixed_kinds_sleep_until_either_is_ready)
{
    open_flags(2);
    check_wakes_for(1, FLAGS);
    check_wakes_for(2, FLAGS);
    CHECK(polls <= 8 && largest_poll == FLAGS / 2);
    close_flags();
}

TEST(poll_times_out)
{
    for (int kind_count = 1; kind_count <= 2; kind_count++) {
        deadline_t start = clock_now();
        open_flags(kind_count);
        CHECK_EQ(poll(fds, FLAGS, 0), 0);
        CHECK_EQ(poll(fds, FLAGS, 20), 0);
        CHECK_EQ(poll(NULL, 0, 20), 0);
        CHECK(clock_now() - start >= 40 * MS);
        close_flags();
    }
}

TEST(files_and_bad_descriptors_answer_at_once)
{
    open_flags(1);
    fds[FLAGS] = (struct pollfd){.fd = 900};
    fds[FLAGS + 1] = (struct pollfd){.fd = -1, .events = POLLIN, .revents = POLLIN};
    CHECK_EQ(poll(fds, FLAGS + 2, -1), 1);
    CHECK(fds[FLAGS].revents == POLLNVAL && fds[FLAGS + 1].revents == 0);

    fds[FLAGS] = (struct pollfd){.fd = open(DIGITS_FILE, O_RDONLY), .events = POLLIN};
    fds[FLAGS + 1] = (struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT};
    CHECK_EQ(poll(fds, FLAGS + 2, -1), 2);
    CHECK(fds[FLAGS].revents == POLLIN && fds[FLAGS + 1].revents == POLLOUT);
    close(fds[FLAGS].fd);
    close_flags();
}

TEST(select_reports_sets)
{
    fd_set reading, writing;

    open_flags(2);
    flags[1].events = POLLHUP;
    flags[2].events = POLLOUT;
    CHECK_EQ(dup2(fds[1].fd, 1000), 1000);
    FD_ZERO(&reading);
    FD_ZERO(&writing);
    FD_SET(fds[0].fd, &reading);
    FD_SET(1000, &reading);
    FD_SET(fds[2].fd, &writing);
    CHECK_EQ(select(FD_SETSIZE, &reading, &writing, NULL, NULL), 2);
    CHECK(!FD_ISSET(fds[0].fd, &reading) && FD_ISSET(1000, &reading));
    CHECK(FD_ISSET(fds[2].fd, &writing));

    /* A hang-up is no exception. */
    CHECK_EQ(select(FD_SETSIZE, NULL, NULL, &reading, &(struct timeval){0, 10000}), 0);
    CHECK(!FD_ISSET(1000, &reading));
    close(1000);
    close_flags();
    CHECK_FAILS(select(FD_SETSIZE, NULL, &writing, NULL, NULL), EBADF);
    CHECK_FAILS(select(0, NULL, NULL, NULL, &(struct timeval){0, -1}), EINVAL);
}
