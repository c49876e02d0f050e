/* What processes that share an open file see of each other. */
#include <sys/stat.h>

#include "support.h"

static bool never_waits(int fd)
{
    return fcntl(fd, F_GETFL) & O_NONBLOCK;
}

static void set_in_a_child(int fd, int flags)
{
    bool before = never_waits(fd);
    pid_t child = fork();

    if (child == 0)
        _exit(never_waits(fd) != before || fcntl(fd, F_SETFL, flags) != 0);
    CHECK_EQ(status_of(child), 0);
}

static long job_read_word(struct job *job)
{
    uint64_t word;

    return read(job->fd, &word, sizeof(word));
}

/* `fd` has nothing to read, and is first shared while it has `flags`. */
static void check_flag_is_shared(int fd, int feeder, int flags)
{
    uint64_t word = 1;
    struct job reader;

    CHECK_EQ(fcntl(fd, F_SETFL, flags), 0);
    set_in_a_child(fd, O_NONBLOCK);
    REQUIRE(never_waits(fd));
    CHECK_FAILS(read(fd, &word, sizeof(word)), EAGAIN);
    set_in_a_child(fd, 0);
    REQUIRE(!never_waits(fd));
    job_start_blocked(&reader, job_read_word, fd, 0);
    CHECK_EQ(write(feeder, &word, sizeof(word)), sizeof(word));
    CHECK_EQ(job_finish(&reader), sizeof(word));
    close_pair((struct pair){fd, feeder});
}

TEST(o_nonblock_belongs_to_the_open_file)
{
    for (int flags = 0; flags <= O_NONBLOCK; flags += O_NONBLOCK) {
        struct pair pair = open_pair();
        int ends[2];

        check_flag_is_shared(pair.client, pair.server, flags);
        REQUIRE(pipe(ends) == 0);
        check_flag_is_shared(ends[0], ends[1], flags);
        REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
        check_flag_is_shared(ends[0], ends[1], flags);
        ends[0] = eventfd(0, 0);
        check_flag_is_shared(ends[0], dup(ends[0]), flags);
    }
}

TEST(o_nonblock_follows_a_descriptor_that_is_on_its_way)
{
    int listener = open_listener(1);
    int channel[2], ends[2];

    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, channel) == 0 && pipe(ends) == 0);
    CHECK_EQ(send_descriptors(channel[0], &listener, 1), 1);
    CHECK_EQ(send_descriptors(channel[0], &ends[0], 1), 1);
    CHECK_EQ(fcntl(listener, F_SETFL, O_NONBLOCK) | fcntl(ends[0], F_SETFL, O_NONBLOCK), 0);

    struct pair taken = {receive_descriptor(channel[1]), -1};
    taken.server = receive_descriptor(channel[1]);
    REQUIRE(never_waits(taken.client) && never_waits(taken.server) && !never_waits(ends[1]));
    CHECK_FAILS(accept(taken.client, NULL, NULL), EAGAIN);
    close_pair(taken);
    close_pair((struct pair){channel[0], channel[1]});
    close_pair((struct pair){ends[0], ends[1]});
    close(listener);
}

TEST(each_opening_of_a_named_pipe_has_its_own_o_nonblock)
{
    REQUIRE(mkfifo("/tmp/openings", S_IRWXU) == 0);

    int one = open("/tmp/openings", O_RDONLY | O_NONBLOCK);
    int other = open("/tmp/openings", O_RDONLY | O_NONBLOCK);
    set_in_a_child(one, 0);
    CHECK(!never_waits(one) && never_waits(other));
    close_pair((struct pair){one, other});
    unlink("/tmp/openings");
}
