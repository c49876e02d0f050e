/* Once a process has been waited for, nothing that it held is left. */
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "support.h"

#define LOCKED "/tmp/remains"
#define ROUNDS 8

struct held {
    int file, from_child, to_child;
};

static struct flock whole_file = {.l_type = F_WRLCK, .l_whence = SEEK_SET};

static const struct sockaddr_un abstract_name = {AF_UNIX, "\0remains"};

static int bind_abstract(void)
{
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);

    return bind(fd, (const struct sockaddr *)&abstract_name, sizeof(abstract_name)) ? -1 : fd;
}

/* A server hears of a client's end only when the client's threads have left it. */
static _Noreturn void hold_and_block(int report, int idle_pipe, bool is_in_fs)
{
    int fd = open(LOCKED, O_RDWR);
    char byte = 0;

    if (flock(fd, LOCK_EX) || fcntl(fd, F_SETLK, &whole_file) || bind_abstract() < 0 ||
        write(report, &byte, 1) != 1)
        _exit(1);
    _exit(is_in_fs ? flock(open(LOCKED, O_RDWR), LOCK_EX) : (int)read(idle_pipe, &byte, 1));
}

/* There is one check for each end, since a second would have given the servers time. */
static void check_after_kill(bool (*is_released)(const struct held *held))
{
    for (int round = 0; round < ROUNDS; round++) {
        int file = open(LOCKED, O_RDWR | O_CREAT, 0600);
        int up[2], down[2];
        char byte;

        REQUIRE(pipe(up) == 0 && pipe(down) == 0);
        pid_t child = fork();
        if (child == 0)
            hold_and_block(up[1], down[0], round % 2);
        close_pair((struct pair){up[1], down[0]});
        REQUIRE(read(up[0], &byte, 1) == 1 && fcntl(up[0], F_SETFL, O_NONBLOCK) == 0);
        usleep(round / 2 * 2000); /* the child may or may not be waiting yet */
        CHECK_EQ(kill(child, SIGKILL), 0);
        CHECK_EQ(status_of(child), 128 + SIGKILL);
        CHECK(is_released(&(struct held){file, up[0], down[1]}));
        close_pair((struct pair){up[0], down[1]});
        close(file);
    }
    unlink(LOCKED);
}

static bool can_flock(const struct held *held)
{
    return flock(held->file, LOCK_EX | LOCK_NB) == 0;
}

TEST(an_ended_process_has_no_flock)
{
    check_after_kill(can_flock);
}

static bool can_lock_range(const struct held *held)
{
    return fcntl(held->file, F_SETLK, &whole_file) == 0;
}

TEST(an_ended_process_has_no_range_lock)
{
    check_after_kill(can_lock_range);
}

static bool reads_the_end(const struct held *held)
{
    return read(held->from_child, &(char){0}, 1) == 0;
}

TEST(an_ended_process_writes_to_no_pipe)
{
    check_after_kill(reads_the_end);
}

static bool has_no_reader(const struct held *held)
{
    return poll(&(struct pollfd){held->to_child, 0, 0}, 1, 0) == 1;
}

TEST(an_ended_process_reads_no_pipe)
{
    check_after_kill(has_no_reader);
}

static bool can_bind(const struct held *held __unused)
{
    return close(bind_abstract()) == 0;
}

TEST(an_ended_process_has_no_socket_name)
{
    check_after_kill(can_bind);
}

/* The kernel frees a large process a piece at a time. Shared memory has only small pages. */
TEST(the_memory_of_an_ended_process_is_free)
{
    struct system_info before = {0}, after = {0};
    const size_t size = 128 << 20;
    int ready[2];

    REQUIRE(pipe(ready) == 0 && usys_system_info(&before) == 0);
    pid_t child = fork();
    if (child == 0) {
        char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        for (size_t at = 0; at < size; at += PAGE_BYTES)
            bytes[at] = 1;
        _exit(write(ready[1], bytes, 1) == 1 ? pause() : 1);
    }
    close(ready[1]);
    CHECK(read(ready[0], &(char){0}, 1) == 1 && kill(child, SIGKILL) == 0);
    CHECK_EQ(status_of(child), 128 + SIGKILL);
    CHECK(usys_system_info(&after) == 0 &&
          after.available_bytes + size / 8 > before.available_bytes);
    close(ready[0]);
}

TEST(a_port_is_closed_and_free_as_soon_as_its_listener_has_been_waited_for)
{
    for (int round = 0; round < 16; round++) {
        int listener = open_listener(1);
        int successor = socket(AF_INET, SOCK_STREAM, 0);
        uint16_t port = port_of(listener);
        pid_t child = start_role("greet", listener);

        close(listener);
        usleep(round / 2 * 2000); /* the child may or may not be waiting yet */
        CHECK_EQ(kill(child, SIGKILL), 0);
        CHECK_EQ(status_of(child), 128 + SIGKILL);
        if (round % 2)
            CHECK(connect_to(successor, port) < 0 && errno == ECONNREFUSED);
        else
            CHECK_EQ(bind_to(successor, port), 0);
        close(successor);
    }
}
