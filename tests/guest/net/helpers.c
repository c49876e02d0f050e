#include "helpers.h"

#include <stdlib.h>
#include <sys/param.h>

#define TIME_TO_BLOCK_MS 30
#define PIECE_MAX 200000

struct sockaddr_in loopback_address(uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

uint16_t port_of(int fd)
{
    struct sockaddr_in address = {0};
    socklen_t length = sizeof(address);

    CHECK_EQ(getsockname(fd, (struct sockaddr *)&address, &length), 0);
    return ntohs(address.sin_port);
}

int bind_to(int fd, uint16_t port)
{
    struct sockaddr_in address = loopback_address(port);
    return bind(fd, (struct sockaddr *)&address, sizeof(address));
}

int connect_to(int fd, uint16_t port)
{
    struct sockaddr_in address = loopback_address(port);
    return connect(fd, (struct sockaddr *)&address, sizeof(address));
}

void set_number(int fd, int level, int name, int value)
{
    CHECK_EQ(setsockopt(fd, level, name, &value, sizeof(value)), 0);
}

int get_number(int fd, int level, int name)
{
    int value = -1;
    socklen_t length = sizeof(value);

    CHECK_EQ(getsockopt(fd, level, name, &value, &length), 0);
    return value;
}

void set_timeout(int fd, int name, long ms)
{
    struct timeval time = {ms / 1000, ms % 1000 * 1000};
    CHECK_EQ(setsockopt(fd, SOL_SOCKET, name, &time, sizeof(time)), 0);
}

int open_listener(int backlog)
{
    int fd = socket(AF_INET, SOCK_STREAM, 0);

    CHECK_EQ(bind_to(fd, 0), 0);
    CHECK_EQ(listen(fd, backlog), 0);
    return fd;
}

int open_datagram(void)
{
    int fd = socket(AF_INET, SOCK_DGRAM, 0);

    CHECK_EQ(bind_to(fd, 0), 0);
    return fd;
}

struct pair open_pair(void)
{
    int listener = open_listener(1);
    struct pair pair = {.client = socket(AF_INET, SOCK_STREAM, 0), .server = -1};

    if (CHECK_EQ(connect_to(pair.client, port_of(listener)), 0))
        pair.server = accept(listener, NULL, NULL);
    CHECK(pair.server >= 0);
    close(listener);
    return pair;
}

void close_pair(struct pair pair)
{
    CHECK_EQ(close(pair.client), 0);
    CHECK_EQ(close(pair.server), 0);
}

void close_abruptly(int fd)
{
    struct linger linger = {.l_onoff = 1};

    CHECK_EQ(setsockopt(fd, SOL_SOCKET, SO_LINGER, &linger, sizeof(linger)), 0);
    CHECK_EQ(close(fd), 0);
}

size_t fill_up(int fd)
{
    unsigned char bytes[8000];

    for (size_t total = 0;;) {
        pattern_fill(bytes, sizeof(bytes), total);
        ssize_t sent = send(fd, bytes, sizeof(bytes), MSG_DONTWAIT);
        if (sent < 0) {
            CHECK_EQ(errno, EAGAIN);
            return total;
        }
        total += sent;
    }
}

int kept_among_half_closed(int count, unsigned pause_ms)
{
    int listener = open_listener(1);
    int servers[count];
    uint16_t ports[count];
    int kept = 0;

    for (int i = 0; i < count; i++) {
        if (i % 256 == (count - 64) % 256)
            usys_sleep(deadline_after(pause_ms * NS_PER_MS));
        int client = socket(AF_INET, SOCK_STREAM, 0);
        CHECK_EQ(connect_to(client, port_of(listener)), 0);
        servers[i] = accept(listener, NULL, NULL);
        ports[i] = port_of(client);
        close(client);
    }
    for (int i = 0; i < count; i++) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);
        kept += bind_to(fd, ports[i]) < 0;
        close(fd);
        CHECK(!(events_now(servers[i]) & POLLERR));
        close(servers[i]);
    }
    close(listener);
    return kept;
}

static short poll_one(int fd, short events, int timeout_ms)
{
    struct pollfd entry = {.fd = fd, .events = events};

    int ready = poll(&entry, 1, timeout_ms);
    CHECK_EQ(ready, entry.revents != 0);
    return entry.revents;
}

short events_now(int fd)
{
    return poll_one(fd, POLLIN | POLLOUT, 0);
}

short await_events(int fd, short events)
{
    return poll_one(fd, events, PATIENCE_MS);
}

static unsigned char pattern_at(size_t offset)
{
    return (unsigned char)(offset * offset * 0x9e3779b97f4a7c15ULL >> 56);
}

void pattern_fill(unsigned char *bytes, size_t size, size_t offset)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = pattern_at(offset + i);
}

bool pattern_matches(const unsigned char *bytes, size_t size, size_t offset)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != pattern_at(offset + i))
            return false;
    }
    return true;
}

static void *job_thread(void *argument)
{
    struct job *job = argument;

    job->result = job->run(job);
    job->error = errno;
    job->done = true;
    return NULL;
}

void job_start(struct job *job, long (*run)(struct job *job), int fd, size_t size)
{
    *job = (struct job){.run = run, .fd = fd, .size = size};
    CHECK_EQ(pthread_create(&job->thread, NULL, job_thread, job), 0);
}

void job_start_blocked(struct job *job, long (*run)(struct job *job), int fd, size_t size)
{
    job_start(job, run, fd, size);
    /* Twice, in case the emulator stood still for the whole of one. */
    usys_sleep(deadline_after(TIME_TO_BLOCK_MS / 2 * NS_PER_MS));
    usys_sleep(deadline_after(TIME_TO_BLOCK_MS / 2 * NS_PER_MS));
    CHECK(!job->done);
}

long job_finish(struct job *job)
{
    CHECK_EQ(pthread_join(job->thread, NULL), 0);
    errno = job->error;
    return job->result;
}

long job_accept(struct job *job)
{
    return accept(job->fd, NULL, NULL);
}

long job_receive_byte(struct job *job)
{
    unsigned char byte;
    ssize_t result = recv(job->fd, &byte, 1, 0);
    return result == 1 ? byte : result;
}

long job_poll_input(struct job *job)
{
    return poll_one(job->fd, POLLIN, -1);
}

long job_poll_with_console(struct job *job)
{
    /* Nothing is asked of the console: it is here to make this a poll over two kinds. */
    struct pollfd entries[] = {{.fd = STDOUT_FILENO}, {.fd = job->fd, .events = POLLIN}};

    CHECK_EQ(poll(entries, 2, -1), 1);
    return entries[1].revents;
}

/* From one byte to more than a call carries, the same on every run. */
static size_t next_piece_size(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return 1 + ((*seed >> 8) % PIECE_MAX >> (*seed >> 28));
}

long job_send_pattern(struct job *job)
{
    unsigned char bytes[PIECE_MAX];
    uint32_t seed = 1;

    for (size_t sent = 0; sent < job->size;) {
        size_t size = next_piece_size(&seed);
        size = MIN(size, job->size - sent);
        pattern_fill(bytes, size, sent);
        ssize_t result = write(job->fd, bytes, size);
        if (result < 0)
            return result;
        sent += result;
    }
    return shutdown(job->fd, SHUT_WR) < 0 ? -1 : (long)job->size;
}

long job_receive_pattern(struct job *job)
{
    unsigned char bytes[PIECE_MAX];
    uint32_t seed = 2;

    for (size_t received = 0;;) {
        ssize_t result = read(job->fd, bytes, next_piece_size(&seed));
        if (result < 0)
            return result;
        if (!result || !CHECK(pattern_matches(bytes, result, received)))
            return (long)received;
        received += result;
    }
}
